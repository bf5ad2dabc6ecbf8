# Stores the answers of sva::ComBat. Run it from the project's top folder: Rscript tests/oracle/combat.R
# The bladder data may not be redistributed, so only a sample of their adjusted values is kept.
adjust <- function(values, batch) t(suppressMessages(sva::ComBat(t(as.matrix(values)), batch)))

set.seed(2007)
batch <- rep(c("A", "B", "C", "D"), c(14, 9, 5, 12))
complete <- sapply(1:12, function(marker) {
  shift <- rnorm(4, c(0, 1, -1, 0.3), 0.7)
  stretch <- exp(rnorm(4, c(0, 0.3, -0.3, 0), 0.3))
  index <- as.integer(factor(batch))
  round(marker - 4 + (shift[index] + stretch[index] * rnorm(length(batch))) * marker / 4, 4)
})
gappy <- complete
gappy[sample(length(gappy), 40)] <- NA
answers <- data.frame(
  batch = batch, marker = rep(1:12, each = length(batch)), value = c(complete),
  adjusted = round(c(adjust(complete, batch)), 8), adjusted_with_gaps = round(c(adjust(gappy, batch)), 8)
)

store <- function(table, path) {
  made_by <- sprintf("# %s, sva %s", R.version.string, packageVersion("sva"))
  writeLines(c(made_by, capture.output(write.csv(table, row.names = FALSE, quote = FALSE, na = ""))), path)
}
store(answers, "tests/oracle/combat_simulated.csv")

bladder <- read.csv("../shared/data/bladder_batch.csv", check.names = FALSE)
adjusted <- adjust(bladder[-(1:5)], bladder$batch)
cells <- arrayInd(sort(sample(length(adjusted), 150)), dim(adjusted))
store(
  data.frame(row = cells[, 1], probe = colnames(adjusted)[cells[, 2]], adjusted = round(adjusted[cells], 8)),
  "tests/oracle/combat_bladder.csv"
)
