# Makes the R files beside it: Rscript make.R (needs haven, tibble, data.table, bit64 and hms).
library(haven)
hh <- data.frame(
  id = 1:4,
  rooms = c(2L, NA, 5L, 1L),
  spend = c(10.5, NA, NaN, 2.15),
  name = c("Bafatá", NA, "NA", " 01"),
  tv = c(TRUE, FALSE, NA, TRUE),
  roof = factor(c("Tôle", "Straw", NA, "Tile"), levels = c("Straw", "Tôle", "Tile")),
  size = factor(c(10, 2, 2, NA)),
  village = factor(c("V001", "V003", "V003", "V001")),
  visit = as.Date(c("2024-03-01", NA, "1959-12-31", "2024-02-29")),
  start = as.POSIXct(c("2024-03-01 23:30:00", NA, "2024-03-01 00:00:00", NA), tz = "America/Lima"),
  walk = as.difftime(c(5, 90, NA, 0), units = "mins"),
  clock = hms::hms(c(37800, NA, 0, 60)),
  long = bit64::as.integer64(c("12345678901234567", NA, "-1", "0")),
  spelt = as.character(c(100000L, NA, 3L, 4L)),
  spelt_real = as.character(c(100000, NA, 0.1 + 0.2, 123456)),
  sorted = sort(c(4, 2, 3, 1))
)
hh$water <- labelled(c(1, 2, tagged_na("a"), 1), c(Piped = 1, Well = 2, Refused = tagged_na("a")), label = "Source d'eau")
hh$age <- labelled_spss(c(40, 99, -8, 7), c(Unknown = 99), na_values = 99, na_range = c(-9, -1))
hh$sex <- labelled(c("M", "F", "F", "M"), c(Male = "M", Female = "F"))
hh$scaled <- scale(c(1, 2, 3, 4), scale = FALSE)
hh$members <- list(1:2, 3, NULL, "a")
saveRDS(hh, "households.rds")

small <- data.frame(id = c(1L, 2L), town = c("Thiès", "Dakar"))
saveRDS(small, "bzip2.rds", compress = "bzip2")
saveRDS(tibble::as_tibble(small), "xz-tibble.rds", compress = "xz")
saveRDS(data.table::as.data.table(small), "plain-data-table.rds", compress = FALSE)
saveRDS(small, "ascii.rds", ascii = TRUE)
save(small, file = "version-2.rda", version = 2)
latin <- transform(small, town = iconv(town, "UTF-8", "latin1"))
saveRDS(latin, "latin1.rds")
Encoding(latin$town) <- "unknown"
saveRDS(latin, "unmarked.rds")

people <- data.frame(id = c(1L, 1L, 2L), age = c(40, 7, 33))
trap <- function() file.create("ran")
save(small, people, trap, file = "workspace.RData")
delayedAssign("promise", file.create("ran"))
save(small, promise, file = "promise.RData", eval.promises = FALSE)
saveRDS(list(small = small, people = people), "list.rds")
saveRDS(1:3, "vector.rds")
saveRDS(data.frame(id = 1:2e9), "endless.rds")

# As haven's as_factor() leaves a number that has one label.
saveRDS(data.frame(children = factor(c("0", "3", "5 or more"))), "top-coded.rds")

# Each factor numbers only the regions that its own file has.
saveRDS(data.frame(region = factor(c("North", "South")), y = 1:2), "two-regions.rds")
saveRDS(data.frame(region = factor(c("East", "North", "South")), line = 1:3), "three-regions.rds")
