# Usage: speed.R TABLE.csv TASK RUN_COUNT [MODEL_STRING]
# Prints the median seconds for TASK, with each run on a new bootstrap resample.
arguments <- commandArgs(TRUE)
table <- read.csv(arguments[1], colClasses = "factor")
task <- arguments[2]
run_count <- as.integer(arguments[3])
set.seed(1)

if (task %in% c("tabu", "pc", "mmhc")) {
  suppressMessages(library(bnlearn))
} else {
  suppressMessages(library(stagedtrees))
}
run_task <- switch(task,
  bhc = function(rows) stages_bhc(full(rows)),
  csbhc = function(rows) stages_csbhc(full(rows)),
  simple_bhc = function(rows) stages_simplebhc(full(rows)),
  hclust = function(rows) stages_hclust(full(rows)),
  # stagedtrees cannot select parents, so it gets Stagewise's DAG, whose time is not counted.
  from_dag = function(rows) {
    stages_bhc(sevt_fit(as_sevt(network, order = names(rows)), rows, lambda = 0))
  },
  order = function(rows) search_best(rows, alg = stages_bhc),
  tabu = function(rows) tabu(rows),
  pc = function(rows) suppressWarnings(pc.stable(rows)),
  mmhc = function(rows) mmhc(rows)
)
if (task == "from_dag") network <- bnlearn::bn.fit(bnlearn::model2network(arguments[4]), table)
seconds <- replicate(run_count, {
  rows <- table[sample(nrow(table), replace = TRUE), ]
  system.time(run_task(rows))[["elapsed"]]
})
cat(median(seconds), "\n")
