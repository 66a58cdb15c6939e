# Bolivia's Encuesta de Hogares 2019, from its raw modules. The Instituto Nacional de Estadistica
# publishes the microdata at www.ine.gob.bo. Run with --data-dir set to the folder that holds the
# files, and change the three paths if your copies have other names or formats.
title: Bolivia, Encuesta de Hogares 2019
data:
  path: EH2019_Vivienda.sav
  join:
    - path: EH2019_Pers_csv.csv.gz        # one row a person
      key: folio
      columns:
        members: count()
        under_15: count(s02a_03 < 15)
        head_sex: only(s02a_02, s02a_05 == "1.JEFE O JEFA DEL HOGAR")
        most_schooling: max(aestudio)
        income: max(yhogpc)               # the same for every member
        official_line: max(z)
    - path: EH2019_Equipamiento.csv.gz    # one row for each household and good
      key: folio
      columns:
        kinds_of_goods: count(s10c_14 == "Si")
        fridge: any(s10c_14 == "Si" and item == "Refrigerador/freezer congeladora?")
survey: {id: folio, weight: factor, size: members, count: people, strata: estrato, cluster: upm}
welfare: income
lines:
  poor: {value: official_line, expect: 37.1}
indicators:
  depto, area, s01a_06, s01a_08, s01a_09, s01a_10, s01a_15, s01a_25, s01a_27, s01a_31:
  members: {question: "How many people live here?", sign: "-"}
  under_15: {question: "How many are under 15?", sign: "-"}
  most_schooling: {question: "What is the most years of school that anyone has?", sign: +}
  kinds_of_goods: {question: "How many of the listed goods does the household own?", sign: +}
  fridge: {question: "Is there a refrigerator?", sign: +}
models:
  card: poor ~ ., method=pmt, select=best(10), card=true
  ols: poor ~ ., method=ols, select=maxr(10)
  by_area: poor ~ ., method=ols, select=same(ols), by=area
report: {by: [depto, area, head_sex]}
