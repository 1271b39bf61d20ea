title: What decides how long gzip takes?
description: >
  gzip compresses the numbers up to 200,000 or 600,000, at three levels, with and without --rsyncable.
  Every block measures all twelve settings in random order. The measure is CPU time, in user mode.
design: factorial
data: ../data/gzip-factors.csv
measure: {column: user_s, name: CPU time, better: lower}
scale: log
accuracy: 20%
run:
  commands:
    plain: seq {lines} | gzip -{level} > /dev/null
    rsyncable: seq {lines} | gzip -{level} --rsyncable > /dev/null
  parameters: {lines: [200000, 600000], level: [1, 4, 6]}
  shell: true
  budget: 12
