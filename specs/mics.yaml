# The MICS wealth index, from the household file of a sixth-round survey (mics.unicef.org). Set data
# to your file, remove items that your survey lacks, and add its country-specific ones.
title: MICS wealth index
data: {path: hh.sav, where: HH46 == 1}        # completed interviews
derive:
  household: HH1 * 1000 + HH2
  crowding: HH48 / max(HC3, 1)
  tv: ifelse(HC8 == 3, 2, HC9A)               # not asked where there is no electricity
  fridge: ifelse(HC8 == 3, 2, HC9B)
survey: {id: household, weight: hhweight, size: HH48, count: people, strata: stratum, cluster: HH1}
indicators:
  WS1, WS11, HC4, HC5, HC6, EU1: {type: category, missing: [99]}
  HC8: {yes: [1, 2], missing: [9], sign: +}
  tv, fridge, HC10E, HC11, HC12, HC13, HC19: {yes: 1, missing: [9], sign: +}
  HC7A, HC7B, HC10A, HC10B, HC10C, HC15: {yes: 1, missing: [9]}
  crowding: {question: Members for each sleeping room, sign: "-"}
  HC3: {missing: [99]}
models:
  wealth: ~ . - HC3, method=pca, by=HH6, weighted=false
report: {by: [HH6, HH7]}
