# The railway study of Leonelli and Varando, "Robust learning of staged tree models", section 4.2.
# README.md, beside this file, says how to get the files.
#
# Replace every FILL_IN. We have not seen the survey's or the regulators' files, so their column
# names and codes are left open. `stagewise check` lists what is still wrong.
title: Satisfaction with rail travel in Europe
outcome: satisfaction

survey:
  source: European Commission, Flash Eurobarometer 463 (2018)
  weight: FILL_IN_weight  # Remove this line to follow the paper, which uses no weights.
  region: FILL_IN_region  # NUTS codes, at any mix of levels.
  waves:
    "2018": {file: data/flash_eurobarometer_463.sav, year: 2018}

# A level lists the survey's codes or value labels that belong to it.
variables:
  area:
    label: Part of Europe
    group: people
    from: FILL_IN_country
    ordered: false
    # The paper leaves out Ireland and the United Kingdom, and does not list its four parts.
    # These are our grouping, in ISO codes. Spell the countries as the survey does.
    missing: [IE, GB]
    levels:
      Southern: [ES, GR, HR, IT, PT, SI]
      Eastern: [BG, CZ, HU, PL, RO, SK]
      Western: [AT, BE, DE, FR, LU, NL]
      Northern: [DK, EE, FI, LT, LV, SE]
  gender:
    group: people
    from: FILL_IN_gender
    levels: {Male: [FILL_IN_1], Female: [FILL_IN_2]}
  age: {group: people, from: FILL_IN_age_in_years, cuts: [55], labels: [15-54, 55+]}
  education:
    group: people
    from: FILL_IN_education
    levels: {No university: [FILL_IN_1], University: [FILL_IN_2]}
  community:
    group: people
    from: FILL_IN_community
    levels: {Rural: [FILL_IN_1], Small town: [FILL_IN_2], Large town: [FILL_IN_3]}
  occupation:
    group: people
    from: FILL_IN_occupation
    ordered: false
    levels: {Not working: [FILL_IN_1], Self-employed: [FILL_IN_2], Employee: [FILL_IN_3]}
  income: {label: Household income, group: economy, indicator: income, quantiles: 2, labels: [Low, High]}
  unemployment: {group: economy, indicator: unemployment, quantiles: 2, labels: [Low, High]}
  density: {label: Population density, group: economy, indicator: density, quantiles: 2, labels: [Low, High]}
  track: {label: Track length, group: rail, indicator: track, quantiles: 2, labels: [Low, High]}
  demand: {label: Rail demand, group: rail, indicator: demand, quantiles: 2, labels: [Low, High]}
  fares: {group: rail, indicator: fares, quantiles: 2, labels: [Low, High]}
  satisfaction:
    from: FILL_IN_satisfaction
    levels: {Low: [FILL_IN_1], Medium: [FILL_IN_2], High: [FILL_IN_3]}

indicators:
  income:
    eurostat: nama_10r_2hhinc
    where: {na_item: B6N, direct: BAL, unit: PPS_EU27_2020_HAB}
    kind: per_person
  unemployment:
    eurostat: lfst_r_lfu3rt
    where: {sex: T, age: Y15-74, isced11: TOTAL, unit: PC}
    kind: per_person
  density: {eurostat: demo_r_d3dens, where: {unit: PER_KM2}, kind: per_area}
  track: {eurostat: tran_r_net, where: {tra_infr: RL, unit: KM_TKM2}, kind: per_area}
  population: {eurostat: tgs00096, kind: total}
  price_level:
    eurostat: prc_ppp_ind_1
    # One price level index, with the EU at 100. `stagewise check` lists the table's dimensions.
    where: {FILL_IN_dimension: FILL_IN_code}
    kind: per_person
  passenger_km:
    file: data/irg_rail.xlsx
    sheet: FILL_IN_passenger_km
    kind: total
    source: &regulators IRG-Rail, Market Monitoring Report
  revenue:
    file: data/irg_rail.xlsx
    sheet: FILL_IN_revenue_per_passenger_km
    kind: per_person
    source: *regulators
  # This takes the traffic to be in millions. Another unit changes the map's scale, and no level.
  demand: {formula: passenger_km * 1e6 / population}
  fares: {formula: revenue / price_level * 100}

geography:
  crosswalks: data/crosswalks
  population: population
  boundaries: gisco

# The paper's protocol. Remove this block for the defaults, which keep incomplete rows and bar
# unsupported indicators from the outcome's parents.
model:
  learners: [k1, k2, k3, k4, tabu, pc, mmhc]
  folds: 10
  replicates: 200
  missing: drop
  screen: false

report:
  respondents: passengers
