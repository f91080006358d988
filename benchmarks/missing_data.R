# Usage: missing_data.R TABLE.csv LEVEL_COUNT
# Prints the seconds of stages_em, then its joint distribution with the first variable slowest.
suppressMessages(library(stagedtrees))
arguments <- commandArgs(TRUE)
levels <- seq_len(as.integer(arguments[2])) - 1
table <- as.data.frame(lapply(read.csv(arguments[1]), factor, levels = levels))
# Half a respondent per level, like our default. Without smoothing, R has no estimate for a context
# that no complete row has.
seconds <- system.time({
  model <- stages_em(full(na.omit(table), lambda = 0.5, join_unobserved = FALSE), data = table)
})[["elapsed"]]
cells <- rev(expand.grid(rev(model$tree), stringsAsFactors = FALSE))
cat(seconds, prob(model, cells), "\n")
