# Spain's Encuesta de Condiciones de Vida (EU-SILC) 2019. The Instituto Nacional de Estadistica
# publishes the microdata at www.ine.es. Run with --data-dir set to the folder that holds the
# household (h), register (d) and member (r) files.
title: Spain, Encuesta de Condiciones de Vida 2019
data:
  path: esudb19h.csv.gz
  join:
    - {path: esudb19d.csv.gz, key: {HB030: DB030}}
    - path: esudb19r.csv.gz
      key: {HB030: RB030 // 100}          # a person's id is the household's, and two more digits
      columns:
        working: count(RB210 == 1)
        retired: count(RB210 == 3)
survey: {id: HB030, weight: DB090, size: HX040, count: people, cluster: DB060}
welfare: vhRentaa / HX240                 # income per equivalent adult
lines:
  poor: {value: 0.6 * median(), expect: 20.66}
indicators:
  DB040:
    question: Which region is this?
    labels: {ES11: Galicia, ES12: Asturias, ES13: Cantabria, ES21: País Vasco, ES22: Navarra,
      ES23: La Rioja, ES24: Aragón, ES30: Madrid, ES41: Castilla y León, ES42: Castilla-La Mancha,
      ES43: Extremadura, ES51: Cataluña, ES52: Comunidad Valenciana, ES53: Illes Balears,
      ES61: Andalucía, ES62: Murcia, ES63: Ceuta, ES64: Melilla, ES70: Canarias}
  HX040: How many people live here?
  working: {question: "How many of them work?", sign: +}
  retired: How many are retired?
  HH021:
    question: How is the home held?
    labels: {1: Owned outright, 2: Owned with a mortgage, 3: Rented at the market rate,
      4: Rented at a reduced rate, 5: Provided free}
  HH030: {question: "How many rooms are there?", sign: +}
  HS090, HS110: {yes: 1, sign: +, labels: {1: "Yes", 2: "No, cannot afford it", 3: "No, for another reason"}}
  HS090: Is there a computer?
  HS110: Is there a car?
models:
  card: poor ~ ., method=pmt, card=true
  probit: poor ~ ., method=probit
  pca: poor ~ HH030 + HS090 + HS110, method=pca   # with the demographics, it would measure age
report: {by: [DB040]}
