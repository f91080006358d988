# San Francisco International Airport's yearly survey of departing passengers: real data, which the
# first `stagewise check` or `stagewise run` downloads. README.md, beside this file, has the sources.
title: What passengers think of San Francisco airport
outcome: [overall, recommend]

question_sets:
  facilities:
    type: rating
    label: Facilities and services
    # 1 is unacceptable and 5 outstanding. 0 is no answer, and 6 never used or not applicable.
    scale: [1, 5]
    missing: [0, 6]
    # Few passengers give a 1 or a 2, so the model pools them with 3. The measures use all five.
    levels: &rating_levels {1 to 3: [1, 2, 3], "4": [4], "5": [5]}
    columns:
      Q7ART: Art and exhibitions
      Q7FOOD: Restaurants
      Q7STORE: Shops
      Q7SIGN: Signs in the terminals
      Q7WALKWAYS: Escalators, lifts and walkways
      Q7SCREENS: Information on screens
      Q7INFODOWN: Information booths at arrivals
      Q7INFOUP: Information booths at departures
      Q7WIFI: Free Wi-Fi
      Q7ROADS: Signs on the roads
      Q7PARK: Car parks
      Q7AIRTRAIN: AirTrain
      Q7LTPARKING: Shuttle to long-term parking
      Q7RENTAL: Car rental centre
  cleanliness:
    type: rating
    label: Cleanliness
    scale: [1, 5]  # From dirty to clean.
    missing: [0, 6]
    levels: *rating_levels
    columns:
      Q9BOARDING: Cleanliness of boarding areas
      Q9FOOD: Cleanliness of restaurants
      Q9RESTROOM: Cleanliness of restrooms
  ease:
    type: rating
    label: Getting through the airport
    scale: [1, 5]  # From difficult to easy.
    missing: [0, 6]
    levels: *rating_levels
    columns:
      Q14FIND: Ease of finding the way
      Q14PASSTHRU: Ease of security screening

variables:
  overall:
    from: Q7ALL
    label: Overall rating of the airport
    scale: [1, 5]
    missing: [0, 6, Blank]
    measures: [top2, mean]
  recommend:
    from: NETPRO
    label: Likelihood to recommend
    scale: [0, 10]
    missing: [11]
    measures: [nps]
  safety:
    from: Q10SAFE
    label: Feeling of safety
    scale: [1, 5]
    missing: [0, 6]
    levels: *rating_levels
    rating: true
  purpose:
    from: Q2PURP1
    label: Purpose of the trip
    ordered: false
    # No answer is 8 until 2013, and 0 from 2014.
    missing: [0, 8]
    levels:
      Work or conference: [1, 5]
      Holiday: [2]
      Friends or family: [3, 6]
      Other: [4, 7, 9, 10, 11, 12, 13]
  boarding_area:
    from: BAREA
    ordered: false
    levels: [A, B, C, D, E, F, G]

scenarios:
  Better restaurants and shops:
    improve: [Q7FOOD, Q7STORE]
  Easier to find the way:
    improve: [Q7SIGN, Q14FIND]

report:
  respondents: passengers
  breakdowns: [purpose, boarding_area]

survey:
  source: San Francisco International Airport, SFO Customer Survey (DataSF; copies by Rony Armon)
  weight: WEIGHT
  strata: STRATA  # The flight's time of day.
  baseline: "2018"
  waves:
    "2010":
      year: 2010
      url: https://raw.githubusercontent.com/ronyarmon/SFO/8f50307b45911b26b01159d824bdbe13ac9be24c/data/raw/2010_SFO_Customer_Survey_20250817.csv
      sha256: b10dc295a52beed9d27750a8ac3b781f4550a34dd04cb025b6dfed60dc951912
      not_asked: [recommend, Q7WIFI, boarding_area]
      # The columns were renamed every year until 2014.
      columns: {
        Q7ART: Q6A, Q7FOOD: Q6B, Q7STORE: Q6C, Q7SIGN: Q6D, Q7WALKWAYS: Q6E, Q7SCREENS: Q6F,
        Q7INFODOWN: Q6G, Q7INFOUP: Q6H, Q7ROADS: Q6I, Q7PARK: Q6J, Q7AIRTRAIN: Q6K,
        Q7LTPARKING: Q6L, Q7RENTAL: Q6M, overall: Q6N, Q9BOARDING: Q8A, Q9FOOD: Q8E,
        Q9RESTROOM: Q8F, safety: Q9, Q14FIND: Q13A, Q14PASSTHRU: Q13B, purpose: Q2_1
      }
    "2011":
      year: 2011
      url: https://raw.githubusercontent.com/ronyarmon/SFO/8f50307b45911b26b01159d824bdbe13ac9be24c/data/raw/2011_SFO_Customer_Survey_20250817.csv
      sha256: fb1a2528dd1228c5c9fefbdd1115bc9a6309cc7e9c7bd32971b360bd811431f2
      weight: null  # The files of 2011 and 2012 have no weights.
      not_asked: [recommend, Q7WIFI, boarding_area]
      columns: {
        Q7ART: Q8A, Q7FOOD: Q8B, Q7STORE: Q8C, Q7SIGN: Q8D, Q7WALKWAYS: Q8E, Q7SCREENS: Q8F,
        Q7INFODOWN: Q8G, Q7INFOUP: Q8H, Q7ROADS: Q8I, Q7PARK: Q8J, Q7AIRTRAIN: Q8K,
        Q7LTPARKING: Q8L, Q7RENTAL: Q8M, overall: Q8N, Q9BOARDING: Q10A, Q9FOOD: Q10E,
        Q9RESTROOM: Q10F, safety: Q11, Q14FIND: Q15A, Q14PASSTHRU: Q15B, purpose: Q2_1
      }
    "2012":
      year: 2012
      url: https://raw.githubusercontent.com/ronyarmon/SFO/8f50307b45911b26b01159d824bdbe13ac9be24c/data/raw/2012_SFO_Customer_Survey_20250817.csv
      sha256: 75ac4c62748225cbe23fe04ace9497c06cc0b24c27983c49b603af49dcade409
      weight: null
      not_asked: [recommend, Q7WIFI]
      columns: {
        Q7ART: Q8A_ART, Q7FOOD: Q8B_FOOD, Q7STORE: Q8C_SHOP, Q7SIGN: Q8D_SIGNS,
        Q7WALKWAYS: Q8E_WALK, Q7SCREENS: Q8F_SCREENS, Q7INFODOWN: Q8G_INFOARR,
        Q7INFOUP: Q8H_INFODEP, Q7ROADS: Q8I_ROAD, Q7PARK: Q8J_PARK, Q7AIRTRAIN: Q8K_AIRTRAIN,
        Q7LTPARKING: Q8L_LTPARK, Q7RENTAL: Q8M_RENTAL, overall: Q8N_WHOLE,
        Q9BOARDING: Q10A_CLNBOARD, Q9FOOD: Q10E_CLNFOOD, Q9RESTROOM: Q10F_CLNBATH,
        safety: Q11SAFE, Q14FIND: Q15A_FIND, Q14PASSTHRU: Q15B_SECURITY
      }
    "2013":
      year: 2013
      url: https://raw.githubusercontent.com/ronyarmon/SFO/8f50307b45911b26b01159d824bdbe13ac9be24c/data/raw/2013_SFO_Customer_Survey_20250817.csv
      sha256: fe29692cc54c9f4b62d21aaf983a358d3e07bfe5054e45fee7e69703edaeec50
      not_asked: [recommend, boarding_area]
      columns: {
        Q7ART: Q7A_ART, Q7FOOD: Q7B_FOOD, Q7STORE: Q7C_SHOPS, Q7SIGN: Q7D_SIGNS,
        Q7WALKWAYS: Q7E_WALK, Q7SCREENS: Q7F_SCREENS, Q7INFODOWN: Q7G_INFOARR,
        Q7INFOUP: Q7H_INFODEP, Q7ROADS: Q7J_ROAD, Q7PARK: Q7K_PARK, Q7AIRTRAIN: Q7L_AIRTRAIN,
        Q7LTPARKING: Q7M_LTPARK, Q7RENTAL: Q7N_RENTAL, overall: Q7O_WHOLE,
        Q9BOARDING: Q9A_CLNBOARD, Q9FOOD: Q9D_CLNFOOD, Q9RESTROOM: Q9E_CLNBATH,
        Q14FIND: Q14A_FIND, Q14PASSTHRU: Q14B_SECURITY, Q7WIFI: Q7I_WIFI
      }
    "2014":
      year: 2014
      url: https://raw.githubusercontent.com/ronyarmon/SFO/8f50307b45911b26b01159d824bdbe13ac9be24c/data/raw/2014_SFO_Customer_Survey_20250817.csv
      sha256: ee0c6f93b60df7ea059ffca98bce4a2eb6fd76d81a9000d7d1cf82be7cab3afe
      not_asked: [recommend]
      columns: {boarding_area: AREA}
    "2015":
      year: 2015
      url: https://raw.githubusercontent.com/ronyarmon/SFO/8f50307b45911b26b01159d824bdbe13ac9be24c/data/raw/2015_SFO_Customer_Survey_20250817.csv
      sha256: 9de50756cfb8e0cfdc71c9182997aa5dcf070243fea3bc0e790cd86eb7ee244a
      not_asked: [recommend]
    "2016":
      year: 2016
      url: https://raw.githubusercontent.com/ronyarmon/SFO/8f50307b45911b26b01159d824bdbe13ac9be24c/data/raw/2016_SFO_Customer_Survey_20250817.csv
      sha256: 731ea430d8ab64c0e1cced851b629f7a2e15b0ed0f5a51632b3947ac8fa19f8c
      not_asked: [recommend]
    "2017":
      year: 2017
      url: https://raw.githubusercontent.com/ronyarmon/SFO/8f50307b45911b26b01159d824bdbe13ac9be24c/data/raw/2017_SFO_Customer_Survey_20250817.csv
      sha256: 171423b74247f1c0144a93104ef19265975be6a78c6665a7319d8efbc7d1493e
    "2018":
      year: 2018
      url: https://raw.githubusercontent.com/ronyarmon/SFO/8f50307b45911b26b01159d824bdbe13ac9be24c/data/raw/2018_SFO_Customer_Survey_20250817.csv
      sha256: 8d8e368dffb048679044159486bf89c5b838c7dbff731304ba02d4a8a2099c8b
      columns: {Q7WALKWAYS: Q7WALKWAY}
