# `source` is the R code that gave the expected values; in it `d` is the case's data.csv. The data is simulated,
# or one of R's own data sets.

- name: numbers-then-an-average-line
  command: compare --json a.txt b.txt
  files:
    a.txt: |
      139.021639
      140.529627
      140.914155
      139.544875
      139.420338
      138.147311
      139.716391
      139.704464
      138.089251
      139.809064
      140.450423
      140.547288
      Average: 140.2 ms
    b.txt: |
      13.159474
      16.106229
      13.823001
      16.796376
      12.865666
      14.104999
      14.113178
      14.987758
      13.945663
      14.604256
      14.051941
      11.578434
      Average: 14.6 ms
  expect:
    findings.0.systems.*.n:
    - 12
    - 12

- name: criterion-times-are-totals
  command: compare --json old.csv new.csv
  files:
    old.csv: |
      group,function,value,throughput_num,throughput_type,sample_measured_value,unit,iteration_count
      sort,,,,,20009.0,ns,40
      sort,,,,,39800.5,ns,80
      sort,,,,,60012.4,ns,120
      sort,,,,,80706.6,ns,160
      sort,,,,,99060.1,ns,200
      sort,,,,,122220.3,ns,240
      sort,,,,,139380.4,ns,280
      sort,,,,,160914.6,ns,320
      sort,,,,,178317.6,ns,360
      sort,,,,,201739.5,ns,400
      sort,,,,,217800.4,ns,440
      sort,,,,,239662.8,ns,480
      sort,,,,,259939.0,ns,520
      sort,,,,,284832.5,ns,560
      sort,,,,,297872.2,ns,600
      sort,,,,,319294.0,ns,640
      sort,,,,,336365.3,ns,680
      sort,,,,,355492.2,ns,720
      sort,,,,,379922.0,ns,760
      sort,,,,,394859.2,ns,800
    new.csv: |
      group,function,value,throughput_num,throughput_type,sample_measured_value,unit,iteration_count
      sort,,,,,20452.3,ns,20
      sort,,,,,39797.4,ns,40
      sort,,,,,59867.0,ns,60
      sort,,,,,79392.2,ns,80
      sort,,,,,101036.4,ns,100
      sort,,,,,118717.2,ns,120
      sort,,,,,140383.6,ns,140
      sort,,,,,161845.3,ns,160
      sort,,,,,179579.4,ns,180
      sort,,,,,200961.3,ns,200
      sort,,,,,218626.6,ns,220
      sort,,,,,239286.8,ns,240
      sort,,,,,256884.2,ns,260
      sort,,,,,280705.4,ns,280
      sort,,,,,298623.7,ns,300
      sort,,,,,317710.4,ns,320
      sort,,,,,341361.3,ns,340
      sort,,,,,363228.5,ns,360
      sort,,,,,381686.9,ns,380
      sort,,,,,395836.3,ns,400
  expect:
    findings.#: 1
    findings.0.relative.value:
      between:
      - 0.95
      - 1.05

- name: clusters-are-found-whatever-their-name
  command: compare --json data.csv
  files:
    data.csv: |
      system,rater,score
      new,14,61.171
      new,15,48.337
      new,24,48.466
      old,2,45.755
      old,7,52.388
      old,7,53.151
      new,20,56.53
      new,15,48.744
      new,17,41.072
      old,11,49.378
      new,13,57.62
      new,21,54.168
      new,23,45.089
      old,1,50.79
      new,19,54.902
      new,22,48.926
      new,23,45.629
      new,15,49.074
      new,16,56.49
      new,13,56.751
      old,3,43.228
      old,2,47.342
      old,9,41.067
      new,16,57.013
      old,10,51.976
      new,21,55.538
      old,6,51.498
      old,10,51.755
      old,8,46.837
      new,22,52.259
      old,12,49.313
      old,2,47.724
      old,10,50.967
      new,16,55.817
      old,6,51.766
      new,19,55.58
      new,18,50.038
      old,3,43.359
      old,6,50.509
      old,8,47.644
      new,20,57.133
      new,21,54.656
      new,18,48.078
      new,21,54.185
      old,5,53.364
      new,19,54.296
      old,2,47.678
      new,13,55.678
      new,18,47.977
      new,18,49.298
      new,13,56.508
      new,13,58.296
      new,23,43.914
      new,20,56.069
      old,4,51.484
      new,21,55.269
      new,19,54.707
      old,1,51.488
      old,2,46.305
      new,23,43.895
      new,13,57.609
      new,18,47.711
      new,16,56.398
      new,13,58.317
      new,22,51.01
      new,15,47.018
      old,8,47.605
      new,22,50.719
      old,9,42.024
      new,20,56.104
      old,3,44.203
      old,8,49.374
      new,24,47.209
      old,2,45.352
      old,3,43.573
      new,18,48.847
      old,2,47.415
      old,10,51.566
      new,18,50.685
      new,19,54.335
      old,9,42.287
      new,13,56.965
      old,11,47.501
      old,1,52.168
      new,22,49.227
      old,8,46.725
      new,17,39.199
      new,21,56.687
      old,8,48.006
      old,8,48.673
      old,10,52.578
      old,7,52.843
      old,10,52.888
      new,14,61.255
      new,22,48.261
      new,13,56.962
      old,7,54.323
      old,6,52.483
      new,19,54.722
      new,14,59.465
      new,15,49.887
      new,15,48.847
      old,10,54.006
      old,3,44.549
      old,6,53.353
      new,16,57.24
      new,22,49.915
      old,7,55.135
      old,5,52.381
      old,9,42.423
      new,20,57.965
      old,6,52.621
      old,3,43.741
      old,10,51.91
      old,2,46.903
      old,4,50.304
      new,23,45.823
      old,4,51.062
      old,7,51.855
      new,14,60.733
      new,15,47.55
      new,19,55.92
      new,15,45.956
      old,5,53.349
      old,11,47.174
      new,16,57.272
      old,4,52.704
      new,15,47.359
      new,21,54.845
      old,11,47.75
      old,9,40.691
      new,13,57.459
      new,14,60.792
      old,12,50.356
      old,1,51.812
      old,10,52.592
      new,23,45.18
      new,16,56.86
      old,3,44.239
      new,14,61.562
      new,15,45.934
      old,5,53.772
      old,8,48.549
      old,12,49.027
      new,17,41.668
      old,5,53.982
      new,17,39.115
      old,6,52.657
      old,6,51.268
      old,7,53.263
      new,17,40.738
      new,23,45.591
      old,11,46.516
      new,20,58.07
      old,11,47.675
      new,21,55.251
      new,24,48.799
      new,17,41.804
      new,22,48.887
      old,12,49.214
      new,24,48.769
      new,16,55.865
      old,1,50.482
      old,4,51.812
      old,12,49.185
      new,18,48.98
      old,4,52.067
      old,11,46.173
      old,1,50.343
      new,14,61.401
      old,6,53.004
      old,5,54.778
      old,1,51.234
      new,20,57.519
      old,5,54.555
      old,4,52.169
      new,23,45.951
      new,17,41.331
      old,8,47.867
      new,17,40.592
      old,12,50.886
      old,4,51.013
      new,21,56.457
      old,4,52.284
      old,3,42.819
      old,7,53.559
      new,24,48.609
      new,14,61.932
      new,20,56.104
      old,5,54.197
      old,3,41.978
      old,1,51.878
      old,2,46.962
      old,1,51.584
      new,16,55.293
      old,12,51.251
      new,18,48.264
      new,22,48.647
      old,6,51.215
      old,8,48.255
      old,5,55.184
      new,14,61.109
      new,20,56.232
      old,7,54.424
      new,22,49.607
      new,17,42.085
      old,9,44.003
      new,23,44.302
      new,16,57.949
      new,21,55.594
      old,4,51.449
      new,23,45.632
      old,11,46.026
      old,9,40.977
      old,11,48.837
      old,9,43.127
      new,19,55.898
      old,9,41.778
      old,3,45.595
      new,24,48.837
      new,24,47.15
      new,24,49.308
      old,5,54.191
      new,17,41.758
      old,9,40.98
      old,10,53.45
      old,12,51.905
      old,1,49.852
      old,12,49.543
      new,20,57.03
      new,18,48.979
      new,24,48.766
      old,12,51.423
      new,19,55.695
      new,19,54.085
      old,11,47.028
      old,7,52.018
      new,14,61.306
      new,24,49.449
      old,2,46.62
  expect:
    findings.#: 1
    findings.0.systems.0.n: 12

- name: an-id-is-not-a-measure
  command: compare --json data.csv
  files:
    data.csv: |
      transactionId,group,revenue
      1797384563,A,679.96
      3618245332,A,651.49
      1896447088,A,542.98
      1012875571,A,668.07
      1573027395,A,615.97
      557704433,A,655.4
      1874573419,A,770.42
      2962775303,A,545.23
      3496518638,A,595.93
      1275686764,A,793.32
      2140103058,A,764.07
      882467885,A,812.3
      1536530477,A,760.31
      1755652604,A,699.04
      2731790594,A,712.04
      3355158104,B,636.43
      1345058303,B,570.87
      2912441936,B,637.45
      710978794,B,842.8
      3871169314,B,668.54
      2868426880,B,676.62
      1425102384,B,778.67
      1832830871,B,702.3
      1761526786,B,745.74
      1435846558,B,591.18
      2580028993,B,799.09
      3009986392,B,767.88
      1516644747,B,578.16
      204395923,B,636.29
      3565290103,B,844.35
  expect:
    findings.*.measure:
    - revenue

- name: a-number-filters-by-value
  spec: |
    design: single
    measure: x
    where: {dose: 2.0}
    data: data.csv
  files:
    data.csv: |
      dose,x
      1,9.2278
      1,9.2797
      1,9.8588
      1,7.9755
      2,9.5185
      2,9.5109
      2,8.9337
      2,8.3931
  expect:
    findings.0.systems.0.n: 4

- name: scorer-column-is-pooled
  command: compare --json a.jsonl b.jsonl --measure exact_match
  files:
    a.jsonl: |
      {"doc_id": 0, "doc": {"question": "q0"}, "filter": "strict-match", "exact_match": 1.0}
      {"doc_id": 1, "doc": {"question": "q1"}, "filter": "strict-match", "exact_match": 0.0}
      {"doc_id": 2, "doc": {"question": "q2"}, "filter": "strict-match", "exact_match": 0.0}
      {"doc_id": 3, "doc": {"question": "q3"}, "filter": "strict-match", "exact_match": 1.0}
      {"doc_id": 4, "doc": {"question": "q4"}, "filter": "strict-match", "exact_match": 0.0}
      {"doc_id": 5, "doc": {"question": "q5"}, "filter": "strict-match", "exact_match": 0.0}
      {"doc_id": 6, "doc": {"question": "q6"}, "filter": "strict-match", "exact_match": 0.0}
      {"doc_id": 7, "doc": {"question": "q7"}, "filter": "strict-match", "exact_match": 0.0}
      {"doc_id": 0, "doc": {"question": "q0"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 1, "doc": {"question": "q1"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 2, "doc": {"question": "q2"}, "filter": "flexible-extract", "exact_match": 0.0}
      {"doc_id": 3, "doc": {"question": "q3"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 4, "doc": {"question": "q4"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 5, "doc": {"question": "q5"}, "filter": "flexible-extract", "exact_match": 0.0}
      {"doc_id": 6, "doc": {"question": "q6"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 7, "doc": {"question": "q7"}, "filter": "flexible-extract", "exact_match": 1.0}
    b.jsonl: |
      {"doc_id": 0, "doc": {"question": "q0"}, "filter": "strict-match", "exact_match": 1.0}
      {"doc_id": 1, "doc": {"question": "q1"}, "filter": "strict-match", "exact_match": 1.0}
      {"doc_id": 2, "doc": {"question": "q2"}, "filter": "strict-match", "exact_match": 1.0}
      {"doc_id": 3, "doc": {"question": "q3"}, "filter": "strict-match", "exact_match": 1.0}
      {"doc_id": 4, "doc": {"question": "q4"}, "filter": "strict-match", "exact_match": 0.0}
      {"doc_id": 5, "doc": {"question": "q5"}, "filter": "strict-match", "exact_match": 1.0}
      {"doc_id": 6, "doc": {"question": "q6"}, "filter": "strict-match", "exact_match": 1.0}
      {"doc_id": 7, "doc": {"question": "q7"}, "filter": "strict-match", "exact_match": 0.0}
      {"doc_id": 0, "doc": {"question": "q0"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 1, "doc": {"question": "q1"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 2, "doc": {"question": "q2"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 3, "doc": {"question": "q3"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 4, "doc": {"question": "q4"}, "filter": "flexible-extract", "exact_match": 0.0}
      {"doc_id": 5, "doc": {"question": "q5"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 6, "doc": {"question": "q6"}, "filter": "flexible-extract", "exact_match": 1.0}
      {"doc_id": 7, "doc": {"question": "q7"}, "filter": "flexible-extract", "exact_match": 1.0}
  source: 'Counted by hand: strict 2/8 and 6/8; flexible 6/8 and 7/8.'
  expect:
    findings.#: 2
    findings.*.group.filter:
    - strict-match
    - flexible-extract
    findings.*.effect.value:
    - 0.5
    - 0.125

- name: metrics-taken-for-systems
  command: compare --json data.csv
  files:
    data.csv: |
      task,metric,value
      t1,accuracy,0.62
      t2,accuracy,0.7
      t2,f1,0.55
      t3,accuracy,0.66
      t4,accuracy,0.52
      t4,f1,0.41
  source: 'One model, so nothing to compare: mean(c(.62, .70, .66, .52)) and mean(c(.55, .41)).'
  expect:
    design: single
    findings.0.systems.0.value: 0.625
    findings.1.systems.0.value: 0.48

- name: unlike-columns-taken-for-systems
  command: compare --json data.csv
  files:
    data.csv: |
      Timestamp,User Count,Name,Requests/s,Median,Total Average Response Time
      1700000000,4,Aggregated,81.5,46,23.3
      1700000001,8,Aggregated,160.2,49,22.1
      1700000002,10,Aggregated,205.7,47,23.9
      1700000003,10,Aggregated,198.4,52,24.4
      1700000004,10,Aggregated,201.9,48,23.1
  source: Users, a rate and times are not rival systems.
  expect:
    design: single

- name: wide-table-of-two-measures
  command: compare --json data.csv
  files:
    data.csv: |
      grid,cells,slow_ms,fast_ms,slow_nodes,fast_nodes
      10x10,100,0.8,0.1,60,10
      20x20,400,3.1,0.3,250,21
      40x40,1600,8.6,0.5,980,40
      80x80,6400,20.2,0.6,3900,83
      99x99,9801,33.5,0.9,6000,99
  source: The times are compared, and no column of nodes is taken for a system.
  expect:
    findings.0.systems.*.name:
    - slow_ms
    - fast_ms

- name: one-systems-outcome-taken-for-a-group
  command: compare --json data.csv --baseline greedy_time --candidate smart_time --pair-by instance
  files:
    data.csv: |
      instance,greedy_satisfiability,greedy_time,smart_time
      i0,SAT,0.4,0.3
      i1,SAT,0.5,0.45
      i2,SAT,0.45,0.4
      i3,SAT,0.6,0.5
      i4,TIMEOUT,60,2.5
      i5,TIMEOUT,60,3.1
      i6,SAT,0.55,0.5
      i7,TIMEOUT,60,4.0
  source: bounds(t.test(c(0.3, 0.45, 0.4, 0.5, 2.5, 3.1, 0.5, 4.0), c(0.4, 0.5, 0.45, 0.6, 60, 60, 0.55, 60), paired = TRUE)$conf.int)
  expect:
    findings.#: 1
    findings.0.effect.low: -45.892120709
    findings.0.effect.high: 3.204620709

- name: tool-parameter-cannot-be-a-cluster
  command: compare --json data.json --cluster-by seed
  files:
    data.json: |
      {"results": [{"command": "prog", "mean": 1.01, "times": [1.0, 1.02], "exit_codes": [0, 0], "parameters": {"seed": "0"}},
       {"command": "prog", "mean": 1.51, "times": [1.5, 1.52], "exit_codes": [0, 0], "parameters": {"seed": "1"}},
       {"command": "prog", "mean": 2.01, "times": [2.0, 2.02], "exit_codes": [0, 0], "parameters": {"seed": "2"}}]}
  source: bounds(t.test(c(1.01, 1.51, 2.01))$conf.int)
  expect:
    findings.#: 1
    findings.0.effect.low: 0.2679311441
    findings.0.effect.high: 2.7520688559

- name: go-name-ending-in-a-number
  command: compare --json old.txt new.txt
  files:
    old.txt: |
      pkg: ex/a
      BenchmarkSum/sha-256 1000 100 ns/op
      BenchmarkSum/sha-256 1000 102 ns/op
      BenchmarkSum/sha-256 1000 101 ns/op
      BenchmarkSum/sha-512 1000 200 ns/op
      BenchmarkSum/sha-512 1000 202 ns/op
      BenchmarkSum/sha-512 1000 201 ns/op
    new.txt: |
      pkg: ex/a
      BenchmarkSum/sha-256-8 1000 110 ns/op
      BenchmarkSum/sha-256-8 1000 112 ns/op
      BenchmarkSum/sha-256-8 1000 111 ns/op
      BenchmarkSum/sha-512-8 1000 200 ns/op
      BenchmarkSum/sha-512-8 1000 203 ns/op
      BenchmarkSum/sha-512-8 1000 200 ns/op
  source: 'With one CPU Go adds no suffix. Means by hand: 111 - 101 and 201 - 201.'
  expect:
    findings.*.group.benchmark:
    - Sum/sha-256
    - Sum/sha-512
    findings.0.effect.value: 10.0

- name: jmh-mode-contradicts-unit
  command: compare --json old.json new.json --no-worse-than 5%
  files:
    old.json: |
      [{"jmhVersion": "1.37", "benchmark": "x.B.run", "mode": "avgt", "threads": 1, "forks": 3, "primaryMetric": {"score": 100, "scoreUnit": "ops/s", "rawData": [[100, 101], [102, 103], [99, 98]]}, "secondaryMetrics": {}}]
    new.json: |
      [{"jmhVersion": "1.37", "benchmark": "x.B.run", "mode": "avgt", "threads": 1, "forks": 3, "primaryMetric": {"score": 200, "scoreUnit": "ops/s", "rawData": [[200, 201], [202, 203], [199, 198]]}, "secondaryMetrics": {}}]
  source: Twice the ops/s is better.
  expect:
    verdict: supported
    findings.0.better: higher

- name: jmh-two-samples-counted-as-one
  command: compare --json data.csv
  files:
    data.csv: |
      "Benchmark","Mode","Threads","Samples","Score","Score Error (99,9%)","Unit"
      "x.B.run","avgt",1,2,"0,75",NaN,"ms/op"
  source: The file says Samples 2; JMH gives no error below 3.
  expect:
    findings.0.systems.0.n: 2
    findings.0.systems.0.value: 0.75

- name: percentile-header-taken-for-data
  command: compare --json data.csv
  files:
    data.csv: |
      version,mean_ms,99%
      old,20.1,46
      old,21.4,49
      old,19.8,47
      new,17.2,41
      new,16.9,40
      new,17.8,44
  source: mean(c(17.2, 16.9, 17.8)) - mean(c(20.1, 21.4, 19.8)); mean(c(41, 40, 44)) - mean(c(46, 49, 47))
  expect:
    findings.0.effect.value: -3.1333333333333333
    findings.1.effect.value: -5.666666666666667
