# Mean held-out log-likelihood per row of bnlearn's tabu networks, by BIC and by AIC.
suppressMessages(library(bnlearn))
table <- read.csv(commandArgs(TRUE)[1], colClasses = "factor")
fold <- table$fold
table$fold <- NULL
leaf <- data.frame(from = tail(names(table), 1), to = head(names(table), -1))
for (score in c("bic", "aic")) {
  held_out <- sapply(levels(fold), function(test_fold) {
    train <- table[fold != test_fold, ]
    test <- table[fold == test_fold, ]
    network <- suppressWarnings(tabu(train, score = score, blacklist = leaf))
    fitted <- suppressWarnings(bn.fit(network, train, method = "bayes", iss = 10))
    suppressWarnings(logLik(fitted, test)) / nrow(test)
  })
  cat(mean(held_out), "\n")
}
