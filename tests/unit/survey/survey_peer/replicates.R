# Writes replicates.csv, synthetic replicate weights for sample.csv, and what R's survey package
# estimates: expected_means.csv under each design, and expected_raking.csv, the raked weights.
library(survey)

options(warn = 2)  # A calibration that does not converge only warns.
set.seed(2)
respondents <- read.csv("sample.csv")
respondents$hit <- as.numeric(respondents$level == 0)
build_design <- function(...) svydesign(..., weights = ~weight, data = respondents)
clustered <- build_design(~cluster, strata = ~stratum)
paired <- build_design(~cluster, strata = ~ I(cluster %/% 2))

# Factors are constant within a cluster, so the file has a row for each cluster.
generated <- list(
  jackknife = as.svrepdesign(build_design(~cluster), type = "JK1"),
  stratified = as.svrepdesign(clustered, type = "JKn"),
  brr = as.svrepdesign(paired, type = "BRR"),
  fay = as.svrepdesign(paired, type = "Fay", fay.rho = 0.3),
  bootstrap = as.svrepdesign(clustered, type = "subbootstrap", replicates = 30)
)
factors <- lapply(generated, function(design) round(weights(design, "replication"), 4))
table <- do.call(cbind, lapply(names(factors), function(name) {
  columns <- factors[[name]][match(0:23, respondents$cluster), ]
  `colnames<-`(columns, paste0(name, seq_len(ncol(columns))))
}))
write.csv(cbind(cluster = 0:23, table), "replicates.csv", row.names = FALSE, quote = FALSE)

build_replicate_design <- function(name, ...) {
  svrepdesign(
    data = respondents, weights = ~weight, repweights = factors[[name]] * respondents$weight, ...
  )
}
designs <- list(
  weights = build_design(~1),
  strata = build_design(~1, strata = ~stratum),
  clusters = as.svrepdesign(clustered, type = "JKn", mse = TRUE),
  jackknife = build_replicate_design("jackknife", type = "JK1", scale = 23 / 24),
  stratified = build_replicate_design(
    "stratified", type = "JKn", rscales = rep(c(5 / 6, 0.8), 12), mse = TRUE
  ),
  brr = build_replicate_design("brr", type = "BRR"),
  fay = build_replicate_design("fay", type = "Fay", rho = 0.3, mse = TRUE),
  bootstrap = build_replicate_design("bootstrap", type = "bootstrap")
)

total <- sum(respondents$weight)
group_totals <- total * c(0.55, 0.3, 0.15)
stratum_totals <- total * c(0.1, 0.2, 0.3, 0.4)
rake_design <- function(design) {
  rake(
    design, list(~group, ~stratum),
    list(
      data.frame(group = 0:2, Freq = group_totals), data.frame(stratum = 0:3, Freq = stratum_totals)
    ),
    control = list(maxit = 1000, epsilon = 1e-14)
  )
}
# The bounds are on the ratio of the raked weight to the initial weight.
trim_design <- function(design, ratio) {
  calibrate(
    design, ~ factor(group) + factor(stratum), c(total, group_totals[-1], stratum_totals[-1]),
    calfun = "raking", epsilon = 1e-12, maxit = 5000, compress = FALSE,
    bounds = list(lower = 0, upper = ratio * mean(respondents$weight) / respondents$weight)
  )
}
designs$raked <- rake_design(designs$fay)
designs$trimmed <- trim_design(designs$fay, 5)
raked <- data.frame(
  raked = weights(rake_design(designs$weights)), trimmed = weights(trim_design(designs$weights, 5))
)
write.csv(signif(raked, 10), "expected_raking.csv", row.names = FALSE, quote = FALSE)

rows <- lapply(names(designs), function(name) {
  design <- designs[[name]]
  mean <- svymean(~level, design)
  means <- svyby(~level, ~group, design, svymean, covmat = TRUE)
  shares <- svyby(~hit, ~group, design, svymean, covmat = TRUE)
  data.frame(
    design = name, df = degf(design), mean = coef(mean)[[1]], mean_error = SE(mean)[[1]],
    group_error = t(unname(SE(means))),
    difference_error = SE(svycontrast(means, c(-1, 0, 1)))[[1]],
    share_error = t(unname(SE(shares))),
    contrast_error = SE(svycontrast(shares, c(-1, 0, 1)))[[1]]
  )
})
write.csv(do.call(rbind, rows), "expected_means.csv", row.names = FALSE, quote = FALSE)
