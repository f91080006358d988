# The railway study of Leonelli and Varando, "Robust learning of staged tree models", on synthetic
# data: every answer, value and shape in data/ is invented.
title: Satisfaction with rail travel in Europe
outcome: satisfaction
synthetic: true

survey:
  source: Synthetic survey from the Stagewise demo
  weight: weight
  region: nuts
  nuts: 2013
  waves:
    "2018": {file: data/synthetic_survey_2018.sav, year: 2018}
    # "2022": {file: data/synthetic_survey_2022.sav, year: 2022}

variables:
  area:
    label: Part of Europe
    group: people
    from: country
    ordered: false
    levels:
      Southern: [EL, ES, HR, IT, PT, SI]
      Eastern: [BG, CZ, HU, PL, RO, SK]
      Western: [AT, BE, DE, FR, LU, NL]
      Northern: [DK, EE, FI, LT, LV, SE]
  gender: {group: people, levels: [Male, Female]}
  age: {group: people, levels: [15-54, 55+]}
  education: {group: people, levels: [No university, University]}
  community: {group: people, levels: [Rural, Small town, Large town], ordered: true}
  occupation: {group: people, levels: [Not working, Self-employed, Employee], ordered: false}
  income: {label: Household income, group: economy, indicator: income, quantiles: 2, labels: [Low, High]}
  unemployment: {group: economy, indicator: unemployment, quantiles: 2, labels: [Low, High]}
  density: {label: Population density, group: economy, indicator: density, quantiles: 2, labels: [Low, High]}
  track: {label: Track length, group: rail, indicator: track, quantiles: 2, labels: [Low, High]}
  demand: {label: Rail demand, group: rail, indicator: demand, quantiles: 2, labels: [Low, High]}
  fares: {group: rail, indicator: fares, quantiles: 2, labels: [Low, High]}
  satisfaction: {levels: [Low, Medium, High], ordered: true}

indicators:
  income:
    file: data/synthetic_income.tsv.gz
    kind: per_person
    source: &eurostat Synthetic table in Eurostat's format
  unemployment: {file: data/synthetic_unemployment.tsv.gz, kind: per_person, source: *eurostat}
  density: {file: data/synthetic_density.tsv.gz, kind: per_area, source: *eurostat}
  track: {file: data/synthetic_track.tsv.gz, kind: per_area, source: *eurostat}
  population: {file: data/synthetic_population.tsv.gz, kind: total, source: *eurostat}
  land: {file: data/synthetic_land.tsv.gz, kind: total, source: *eurostat}
  price_level: {file: data/synthetic_price_level.tsv.gz, kind: per_person, source: *eurostat}
  passenger_km:
    file: data/synthetic_rail_market.xlsx
    sheet: Passenger traffic
    kind: total
    source: &regulators Synthetic workbook in IRG-Rail's style
  revenue:
    file: data/synthetic_rail_market.xlsx
    sheet: Passenger revenue
    kind: per_person
    source: *regulators
  # A table in Eurostat's format states its unit. A formula needs one for its map.
  demand: {formula: passenger_km * 1e6 / population, unit: passenger-km per inhabitant}
  fares: {formula: revenue / price_level * 100, unit: price-adjusted euro cents per passenger-km}

geography:
  crosswalks: data/synthetic_crosswalk.csv
  population: population
  area: land
  boundaries: data/synthetic_tiles.geojson
  attribution: Schematic tiles, not boundaries

model:
  # The default learner, then the paper's seven.
  learners: [adaptive, k1, k2, k3, k4, tabu, pc, mmhc]
  folds: 10
  replicates: 200
  seed: 1

report:
  respondents: passengers

scenarios:
  Busy railways in poorer regions:
    given: {demand: High, income: Low}
  More regions with long track:
    shares:
      track: {Low: 0.3, High: 0.7}
