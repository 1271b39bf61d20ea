"""Factorial experiments: their terms, the fit, and its uncertainty.

The rows are added up for each **setting**, which is one level of each factor, and every estimate is then a weighted
sum of those totals. So an effect, a mean and a test all travel as **weights**, and the cost hardly grows with the rows.

    terms.py      the model's terms as columns, and which are **aliases** that the data cannot tell apart
    fit.py        least squares on the totals, with the blocks taken out; it gives the weights
    noise.py      the totals' covariance, from which any weights get an error and a p-value
    drift.py      what a drift adds to that, where the settings were measured one after another
    plots.py      the covariance where the unit is a subject or a batch that meets several settings
    contrast.py   one effect as a method that a claim can be judged by
"""
