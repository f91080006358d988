# The airline study of Leonelli and Varando, "Robust learning of staged tree models", section 4.1.
# README.md, beside this file, says where the data come from.
#
# Replace every FILL_IN. We have not seen the survey's file, so its column names and codes are
# left open. `stagewise check` lists what is still wrong.
title: Satisfaction of airline passengers
outcome: overall

survey:
  source: Cugnata et al. (2016)
  waves:
    # Without indicators, the year is only a label.
    all: {file: data/airline.csv, year: 2016}

variables:
  departure:
    from: FILL_IN_departure
    # The codes of the four-point scale, from extremely dissatisfied to extremely satisfied.
    levels: &rating {Low: [FILL_IN_1, FILL_IN_2], High: [FILL_IN_3, FILL_IN_4]}
  booking: {from: FILL_IN_booking, levels: *rating}
  check_in: {label: Check-in, from: FILL_IN_check_in, levels: *rating}
  cabin: {label: Cabin environment, from: FILL_IN_cabin, levels: *rating}
  crew: {label: Cabin crew, from: FILL_IN_crew, levels: *rating}
  meal: {from: FILL_IN_meal, levels: *rating}
  overall: {label: Overall experience, from: FILL_IN_overall, levels: *rating}

model:
  learners: [bhc, k1, k2, k3, k4, tabu, pc, mmhc]
  folds: 10
  replicates: 200

report:
  respondents: passengers

# The paper's figures 10 and 11.
scenarios:
  Unhappy with the departure:
    given: {departure: Low}
  Better meals and cabins:
    shares:
      meal: {Low: 0.3, High: 0.7}
      cabin: {Low: 0.3, High: 0.7}
