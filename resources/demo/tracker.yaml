# A yearly tracking survey of tram passengers, on synthetic data: every answer is invented.
#
#   stagewise run tracker.yaml --out tracker-results
#
# The data were generated with these effects, for you to compare with the report:
# - Punctuality matters most by far. Cleanliness, comfort and staff matter less.
# - Information is rated as poorly as punctuality, but has no effect on either outcome.
# - Only cleanliness changes. It rises in 2025, mostly on the Harbour line, and lifts both outcomes.
#   Any other change that the report marks is sampling error. Without a true change, about one
#   comparison in twenty is still significant.
title: Satisfaction of tram passengers
synthetic: true

# Each outcome gets a model of its own. The first leads the report.
outcome: [overall, recommend]

survey:
  source: Synthetic survey from the Stagewise demo
  # Leave out the rows from testing the questionnaire. `filter` names the values to keep instead.
  exclude: {status: Preview}
  # The sample has too many older passengers. Each wave is weighted to these population shares.
  raking:
    age: {16-34: 0.40, 35-54: 0.35, 55+: 0.25}
    line: {Harbour: 0.40, Hillside: 0.30, University: 0.30}
  # Oldest first. The last is reported on, and compared with those before it.
  waves:
    "2022": {file: data/synthetic_tracker_2022.csv, year: 2022, not_asked: [recommend]}
    "2023": {file: data/synthetic_tracker_2023.csv, year: 2023}
    "2024": {file: data/synthetic_tracker_2024.csv, year: 2024}
    "2025": {file: data/synthetic_tracker_2025.csv, year: 2025}

variables:
  overall:
    label: Overall satisfaction
    scale: [1, 5]           # The worst and the best answer.
    measures: [top2, mean]  # The share of 4 or 5, which is the headline, and the average.
  recommend:
    label: Likelihood to recommend
    scale: [0, 10]
    measures: [nps]         # The share of 9 or 10, minus the share of 0 to 6.
  line: {levels: [Harbour, Hillside, University], ordered: false}
  age: {cuts: [35, 55], labels: [16-34, 35-54, 55+]}
  # A derived variable. The formula reads the file's columns, and gives 1 where it is true.
  frequency:
    label: Frequency of travel
    formula: weekday_trips + weekend_trips >= 5
    levels: {Occasional: [0], Frequent: [1]}
    composition: true       # It describes the passenger, not the service.

# The columns of a set share their settings. Each is mapped to its label.
question_sets:
  service:
    type: rating
    label: Ratings of the service
    scale: [1, 5]
    missing: [9]            # Don't know.
    columns:
      punctuality: Punctuality
      cleanliness: Cleanliness
      comfort: Comfort
      staff: Helpfulness of staff
      information: Travel information
  problems:
    type: multiple_response # A passenger may tick several. Each column has 1 for a tick.
    label: Problems in the last month
    predictor: false        # They are tabulated, and stay out of the models.
    columns:
      had_delay: A delay
      had_litter: Litter on board
      had_no_seat: No seat
      had_wrong_display: A wrong display

scenarios:
  # Each passenger rates the item one point higher, and every other predictor stays as it is.
  More punctual trams:
    improve: [punctuality]
  Better information:
    improve: [information]

report:
  respondents: passengers
  # Every measure is tabulated by these variables.
  breakdowns: [line, age, frequency]

# For a quick run, one learner is used without cross-validation. Delete this block for the defaults.
model:
  learners: [adaptive]
  folds: 0
  replicates: 50
