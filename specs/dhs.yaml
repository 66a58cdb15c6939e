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
  hv216: {missing: [99]}
models:
  wealth: ~ . - hv216, method=pca, by=hv025, weighted=false
report: {by: [hv025, hv024]}
