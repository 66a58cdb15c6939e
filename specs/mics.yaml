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
  HC8: {question: "Does the household have electricity?", yes: [1, 2], missing: [9], sign: +}
  tv, fridge, HC10E, HC11, HC12, HC13, HC19: {yes: 1, missing: [9], sign: +}
  HC7A, HC7B, HC10A, HC10B, HC10C, HC15: {yes: 1, missing: [9]}
  crowding: {question: Members for each sleeping room, sign: "-"}
  HC3: {question: "How many rooms are used for sleeping?", missing: [99], candidate: false}
  HH48: {question: "How many people usually live here?", candidate: false}
  HH6: {question: "Is this an urban or a rural area?", candidate: false}
  HC9A: {question: "Does the household have a television?", candidate: false}
  HC9B: {question: "Does the household have a refrigerator?", candidate: false}
  WS1: Where does the drinking water mostly come from?
  WS11: What kind of toilet is usually used?
  HC4: What is the floor mostly made of?
  HC5: What is the roof mostly made of?
  HC6: What are the outer walls mostly made of?
  EU1: What kind of stove is mostly used for cooking?
  tv: Does the household have a television?
  fridge: Does the household have a refrigerator?
  HC7A: Does the household have a fixed telephone?
  HC7B: Does the household have a radio?
  HC10A: Does any member own a watch?
  HC10B: Does any member own a bicycle?
  HC10C: Does any member own a motorcycle or scooter?
  HC10E: Does any member own a car, truck or van?
  HC11: Does any member own a computer or tablet?
  HC12: Does any member own a mobile phone?
  HC13: Does the household have internet at home?
  HC15: Does any member own land for farming?
  HC19: Does any member have a bank account?
models:
  wealth: ~ ., method=pca, by=HH6, weighted=false
report: {by: [HH6, HH7]}
