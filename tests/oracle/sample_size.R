# Writes sample_size.json: the sizes that Riley's criteria ask for. From the repository's root:
#   Rscript tests/oracle/sample_size.R
library(pmsampsize)

sizes <- function(...) unname(pmsampsize(...)$results_table[, "Samp_size"])
cases <- Map(function(parameters, share) list(
  parameters = parameters, share = share,
  binary = sizes("b", nagrsquared = 0.15, parameters = parameters, prevalence = share)[1:3],
  survival = sizes("s", nagrsquared = 0.15, parameters = parameters, rate = share, timepoint = 1, meanfup = 1)[1:2],
  continuous = sizes("c", rsquared = 0.15, parameters = parameters, intercept = 100, sd = 1)[1:3]
), c(5, 24, 130), c(0.5, 0.174, 0.06))
jsonlite::write_json(list(
  versions = list(R = R.version.string, pmsampsize = as.character(packageVersion("pmsampsize"))), cases = cases
), "tests/oracle/sample_size.json", digits = I(12), auto_unbox = TRUE)
