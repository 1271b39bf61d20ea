title: Which compressor is fastest?
description: Six commands on one small file, taken by howsure run, which stopped when first place was settled.
design: paired
data: ../data/compressors.csv
rank: true
run:
  commands:
    gzip -1: gzip -1 -c ../data/idioms.csv
    gzip -6: gzip -6 -c ../data/idioms.csv
    bzip2: bzip2 -c ../data/idioms.csv
    xz -0: xz -0 -c ../data/idioms.csv
    zstd: zstd -c ../data/idioms.csv
    lz4: lz4 -c ../data/idioms.csv
  warmup: 2
  until: verdict
  budget: 1 min
