# `source` is the R code that gave the expected values; in it `d` is the case's data.csv. The data is simulated,
# or one of R's own data sets.

- name: a-straight-line-by-the-book
  spec: |
    design: regression
    measure: dist
    against: speed
    multiplicity: none
    check_dependence: false
    method: textbook
    predict: [20]
    data: data.csv
  files:
    data.csv: |
      speed,dist
      4,2
      4,10
      7,4
      7,22
      8,16
      9,10
      10,18
      10,26
      10,34
      11,17
      11,28
      12,14
      12,20
      12,24
      12,28
      13,26
      13,34
      13,34
      13,46
      14,26
      14,36
      14,60
      14,80
      15,20
      15,26
      15,54
      16,32
      16,40
      17,32
      17,40
      17,50
      18,42
      18,56
      18,76
      18,84
      19,36
      19,46
      19,68
      20,32
      20,48
      20,52
      20,56
      20,64
      22,66
      23,54
      24,70
      24,92
      24,93
      24,120
      25,85
  source: f <- lm(dist ~ speed, d); c(ci(confint(f)[2, ], 'findings.kind=slope.effect'), ci(predict(f, data.frame(speed =
    20), interval = 'confidence')[2:3], 'findings.kind=prediction.effect'), models.0.r_squared = summary(f)$r.squared)
  expect:
    findings.kind=slope.effect.low: 3.096964328
    findings.kind=slope.effect.high: 4.76785319
    findings.kind=prediction.effect.low: 55.24728531
    findings.kind=prediction.effect.high: 66.89087527
    models.0.r_squared: 0.6510793808

- name: and-with-robust-errors
  spec: |
    design: regression
    measure: dist
    against: speed
    multiplicity: none
    check_dependence: false
    data: data.csv
  files:
    data.csv: |
      speed,dist
      4,2
      4,10
      7,4
      7,22
      8,16
      9,10
      10,18
      10,26
      10,34
      11,17
      11,28
      12,14
      12,20
      12,24
      12,28
      13,26
      13,34
      13,34
      13,46
      14,26
      14,36
      14,60
      14,80
      15,20
      15,26
      15,54
      16,32
      16,40
      17,32
      17,40
      17,50
      18,42
      18,56
      18,76
      18,84
      19,36
      19,46
      19,68
      20,32
      20,48
      20,52
      20,56
      20,64
      22,66
      23,54
      24,70
      24,92
      24,93
      24,120
      25,85
  source: f <- lm(dist ~ speed, d); X <- model.matrix(f); B <- solve(crossprod(X)); V <- B %*% crossprod(X * resid(f) / (1
    - hatvalues(f))) %*% B; ci(coef(f)[2] + c(-1, 1) * qt(.975, nrow(d) - 2) * sqrt(V[2, 2]), 'findings.kind=slope.effect')
  expect:
    findings.kind=slope.effect.low: 3.072787566
    findings.kind=slope.effect.high: 4.792029952

- name: how-does-it-scale
  spec: |
    design: regression
    measure: ms
    against: n
    fit: power
    hypothesis: {less_than: 1.2}
    confidence: 97.5%
    data: data.csv
  files:
    data.csv: |
      n,ms
      2048,267.13
      4096,802.5
      2048,277.48
      128,4.1589
      64,1.4955
      64,1.6626
      2048,284.8
      1024,93.995
      4096,866.78
      32,0.58107
      64,1.6133
      4096,828.96
      512,33.905
      256,12.815
      64,1.4466
      128,4.5864
      2048,249.85
      256,11.465
      256,12.578
      1024,92.91
      128,4.4144
      1024,103.79
      512,36.02
      256,12.514
      128,4.3272
      1024,101.78
      32,0.55221
      4096,812.16
      512,33.887
      32,0.55307
      512,34.291
      32,0.58557
  source: f <- lm(log(ms) ~ log(n), d); X <- model.matrix(f); B <- solve(crossprod(X)); V <- B %*% crossprod(X * resid(f)
    / (1 - hatvalues(f))) %*% B; ci(coef(f)[2] + c(-1, 1) * qt(.975, nrow(d) - 2) * sqrt(V[2, 2]), 'findings.kind=slope.effect')
  expect:
    findings.kind=slope.effect.low: 1.483782767
    findings.kind=slope.effect.high: 1.509271091
    verdict: refuted

- name: where-do-they-cross
  spec: |
    design: regression
    measure: ms
    against: n
    compare_by: system
    baseline: simple
    data: data.csv
  files:
    data.csv: |
      system,n,ms
      simple,300,66.047
      simple,300,65.359
      clever,200,60.122
      simple,600,125.27
      simple,500,105
      simple,100,25.067
      clever,600,78.482
      clever,600,79.714
      simple,300,65.211
      simple,400,85.516
      simple,800,166.47
      simple,500,103.58
      clever,700,85.102
      clever,100,54.043
      simple,500,104.07
      clever,500,75.485
      simple,600,126.67
      clever,400,69.92
      simple,700,143.82
      simple,200,44.414
      simple,700,146.69
      simple,800,165.47
      clever,400,70.889
      simple,100,24.963
      simple,400,85.181
      clever,100,54.434
      simple,100,25.246
      simple,200,44.442
      simple,700,144.8
      simple,200,44.162
      clever,300,66.753
      simple,400,87.717
      simple,600,124.3
      clever,400,69.663
      clever,800,89.659
      clever,300,64.962
      clever,700,86.303
      clever,200,59.256
      clever,500,75.252
      clever,100,54.874
      clever,600,79.94
      clever,700,85.457
      clever,800,89.606
      clever,500,74.617
      simple,800,167.54
      clever,300,65.292
      clever,200,59.913
      clever,800,89.934
  source: k <- sapply(split(d, d$system), function(g) coef(lm(ms ~ n, g))); c(`findings.kind=crossover.effect.value` = -diff(k[1,
    ])[[1]] / diff(k[2, ])[[1]])
  expect:
    findings.kind=crossover.effect.value: 299.038675
  tolerance: 0.02
