# The DHS wealth index, from a household recode (HR) file of dhsprogram.com. Set data to your file,
# remove items that your survey lacks, and add its country-specific ones (sh...).
title: DHS wealth index
data: household-recode.dta
derive:
  members: ifelse(hv012 > 0, hv012, hv013)    # usual members, or else those who slept there
  crowding: members / max(hv216, 1)
survey: {id: hhid, weight: hv005, size: members, count: people, strata: hv022, cluster: hv021}
indicators:
  hv201, hv205, hv213, hv214, hv215, hv226: {type: category, missing: [99]}
  hv206, hv208, hv209, hv212, hv243a, hv247: {yes: 1, missing: [9], sign: +}
  hv207, hv210, hv211, hv221, hv243b, hv244: {yes: 1, missing: [9]}
  crowding: {question: Members for each sleeping room, sign: "-"}
  hv216: {question: "How many rooms are used for sleeping?", missing: [99], candidate: false}
  hv012: {question: "How many people usually live here?", candidate: false}
  hv013: {question: "How many people slept here last night?", candidate: false}
  hv025: {question: "Is this an urban or a rural area?", candidate: false}
  hv201: Where does the drinking water mostly come from?
  hv205: What kind of toilet is usually used?
  hv213: What is the floor mostly made of?
  hv214: What are the outer walls mostly made of?
  hv215: What is the roof mostly made of?
  hv226: What fuel is mostly used for cooking?
  hv206: Does the household have electricity?
  hv207: Does the household have a radio?
  hv208: Does the household have a television?
  hv209: Does the household have a refrigerator?
  hv210: Does any member own a bicycle?
  hv211: Does any member own a motorcycle or scooter?
  hv212: Does any member own a car or truck?
  hv221: Does the household have a fixed telephone?
  hv243a: Does any member own a mobile phone?
  hv243b: Does any member own a watch?
  hv244: Does any member own land for farming?
  hv247: Does any member have a bank account?
models:
  wealth: ~ ., method=pca, by=hv025, weighted=false
report: {by: [hv025, hv024]}
