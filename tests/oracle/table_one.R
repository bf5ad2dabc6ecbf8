# Writes table_one.json: simulated data with their summaries and tests. From the repository's root:
#   Rscript tests/oracle/table_one.R
set.seed(2)

amount <- function(values, y, by_rank) {
  groups <- split(values[!is.na(values)], y[!is.na(values)])
  if (!by_rank) {
    return(list(numbers = unname(sapply(groups, function(g) c(mean(g), sd(g)))), test = "Welch",
                p = t.test(groups[[1]], groups[[2]])$p.value))
  }
  list(numbers = unname(sapply(groups, quantile, c(0.5, 0.25, 0.75))), test = "Wilcoxon",
       p = suppressWarnings(wilcox.test(groups[[1]], groups[[2]]))$p.value)
}
counts <- function(values, y) {
  seen <- table(values, y)
  pearson <- suppressWarnings(chisq.test(seen, correct = FALSE))
  sparse <- min(pearson$expected) < 5
  list(numbers = unname(unclass(seen)), test = if (sparse) "Fisher" else "Chi-squared",
       p = if (sparse) fisher.test(seen, workspace = 2e7)$p.value else pearson$p.value)
}
study <- function(n) {
  y <- rep(0:1, c(n * 0.6, n * 0.4))
  x <- list(
    normal = replace(round(rnorm(n, 50 + 3 * y, 5 + 4 * y), 2), c(2, n), NA),
    skewed = round(exp(rnorm(n, 2 + y, 1.3)), 4), tied = round(exp(rnorm(n, y, 1.2))),
    sex = replace(sample(c("F", "M"), n, TRUE), 3, NA), rare = as.numeric(seq_len(n) %in% c(1, n - 1:4)),
    stage = sample(c("a", "b", "c", "d"), n, TRUE, c(0.5, 0.3, 0.15, 0.05))
  )
  list(y = y, x = x, answers = c(Map(amount, x[1:3], list(y), c(FALSE, TRUE, TRUE)), lapply(x[4:6], counts, y)))
}
studies <- list(small = study(30), large = study(150))

large <- studies$large
subject <- ceiling(seq_along(large$y) / 3)
means <- lapply(large$x[1:2], function(v) as.vector(tapply(v, subject, mean, na.rm = TRUE)))
by_subject <- Map(amount, means, list(large$y[!duplicated(subject)]), c(FALSE, TRUE))

many <- cbind(c(30, 22, 18, 15, 12, 9, 9, 7, 5, 2), c(12, 20, 9, 16, 4, 11, 3, 8, 1, 4))
jsonlite::write_json(list(
  versions = list(R = R.version.string), studies = studies, subject = subject, by_subject = by_subject,
  six_levels = list(counts = many[5:10, ], p = fisher.test(many[5:10, ])$p.value),
  many_levels = list(counts = many, p = fisher.test(many, workspace = 2e7)$p.value)
), "tests/oracle/table_one.json", digits = I(12), auto_unbox = TRUE, na = "null")
