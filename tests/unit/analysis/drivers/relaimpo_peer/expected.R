# Writes sample.csv, a synthetic survey, and expected.csv, the LMG shares of R's relaimpo package.
library(relaimpo)

set.seed(1)
n <- 300
halo <- rnorm(n)
cut_scale <- function(x) findInterval(x, c(-1.3, -0.5, 0.3, 1.1))
items <- replicate(12, cut_scale(0.7 * halo + 0.7 * rnorm(n)))
# Names that end in a digit would collide with those of the dummies.
colnames(items) <- paste0("item_", letters[1:12])
y <- cut_scale(scale(items[, 1:4] %*% c(0.5, 0.3, 0.2, 0.1) + rnorm(n)))
respondents <- data.frame(items, y, weight = round(rlnorm(n, 0, 0.6), 2))
write.csv(respondents, "sample.csv", row.names = FALSE, quote = FALSE)

factors <- data.frame(lapply(respondents[1:12], factor), y)
compute_shares <- function(weights) {
  calc.relimp(lm(y ~ ., factors, weights = weights), type = "lmg", rela = TRUE)@lmg[colnames(items)]
}
expected <- data.frame(
  variable = colnames(items),
  unweighted = compute_shares(rep(1, n)),
  weighted = compute_shares(respondents$weight)
)
write.csv(expected, "expected.csv", row.names = FALSE, quote = FALSE)
