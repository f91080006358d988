# Writes sample.csv, a synthetic survey, and expected.csv, the estimates of R's survey package.
library(survey)

set.seed(1)
n <- 400
cluster <- sample(0:23, n, replace = TRUE)
group <- sample(0:2, n, replace = TRUE)
probability <- matrix(rbeta(72, 2, 3), 24)[cbind(cluster + 1, group + 1)] * (0.4 + 0.3 * group)
respondents <- data.frame(
  weight = round(rlnorm(n, 0, 0.6), 2), cluster, stratum = cluster %% 4,
  group, level = rbinom(n, 2, probability)
)
write.csv(respondents, "sample.csv", row.names = FALSE, quote = FALSE)

respondents$hit <- as.numeric(respondents$level == 0)
designs <- list(
  weights = svydesign(~1, weights = ~weight, data = respondents),
  strata = svydesign(~1, strata = ~stratum, weights = ~weight, data = respondents),
  clusters = svydesign(~cluster, strata = ~stratum, weights = ~weight, data = respondents)
)
rows <- lapply(names(designs), function(name) {
  design <- designs[[name]]
  p_value <- svychisq(~ group + hit, design, statistic = "F")$p.value
  if (name == "clusters") design <- as.svrepdesign(design, type = "JKn", mse = TRUE)
  shares <- svyby(~hit, ~group, design, svymean, covmat = TRUE)
  contrast <- svycontrast(shares, c(-1, 0, 1))
  data.frame(
    design = name, share = coef(shares)[[1]], share_error = SE(shares)[[1]],
    contrast = coef(contrast)[[1]], contrast_error = SE(contrast)[[1]], p_value = p_value[[1]]
  )
})
write.csv(do.call(rbind, rows), "expected.csv", row.names = FALSE, quote = FALSE)
