# A real survey: the 1997-98 Vietnam Living Standards Survey, as extracted in the R package Ecdat.
# It needs povspec's examples extra. The extract has few indicators and no weights.
title: Vietnam Living Standards Survey, 1997-98
data: example:vietnam
survey: {id: rownames, size: hhsize, cluster: commune}
welfare: exp(lntotal) / hhsize      # thousand dong a person a year
lines:
  poor: {value: 1790, expect: 27.6}
indicators:
  hhsize: How many people live here?
  age: How old is the head?
  educyr: How many years of school did the head finish?
  sex: Is the head male or female?
  farm: Does the household farm?
  urban: Is this a town or city?
models:
  ols: poor ~ . + age^2 + log(hhsize), method=ols
  probit: poor ~ . + age^2 + log(hhsize), method=probit
  quantile: poor ~ . + age^2 + log(hhsize), method=quantile, tau=bpac, cutoff=line
  card: poor ~ ., method=pmt, card=true
  pca: poor ~ ., method=pca
  cluster: poor ~ ., method=cluster, k=2
report: {by: [urban, sex]}
