# The staged tree that the demo's respondents are drawn from. All of it is invented.
#
# A respondent's area and six indicators follow from their region. Each other variable is drawn
# from the first of its stages that has a context matching the respondent, or else from the last.

respondents: 20995

variables:
  gender:
    question: Gender
    levels: [Male, Female]
    stages:
      everyone: {probabilities: [0.48, 0.52]}
  age:
    question: Age group
    levels: [15-54, 55+]
    stages:
      younger: {contexts: [{area: [Eastern]}], probabilities: [0.68, 0.32]}
      older: {probabilities: [0.58, 0.42]}
  education:
    question: Highest education
    levels: [No university, University]
    stages:
      graduates:
        contexts: [{age: [15-54], area: [Western, Northern]}]
        probabilities: [0.45, 0.55]
      others: {probabilities: [0.66, 0.34]}
  occupation:
    question: Occupation
    levels: [Not working, Self-employed, Employee]
    stages:
      retiring: {contexts: [{age: [55+]}], probabilities: [0.66, 0.08, 0.26]}
      graduates: {contexts: [{education: [University]}], probabilities: [0.12, 0.14, 0.74]}
      women: {contexts: [{gender: [Female]}], probabilities: [0.38, 0.07, 0.55]}
      men: {probabilities: [0.22, 0.15, 0.63]}
  community:
    question: Type of community
    levels: [Rural, Small town, Large town]
    stages:
      urban: {contexts: [{density: [High], education: [University]}], probabilities: [0.12, 0.30, 0.58]}
      mixed: {contexts: [{density: [High]}], probabilities: [0.24, 0.38, 0.38]}
      rural: {probabilities: [0.40, 0.38, 0.22]}
  satisfaction:
    question: Overall satisfaction with rail travel
    levels: [Low, Medium, High]
    stages:
      strained:
        contexts:
          - {area: [Southern, Eastern], demand: [High], income: [Low]}
        probabilities: [0.54, 0.39, 0.07]
      middling:
        contexts:
          - {area: [Southern, Eastern], demand: [High], income: [High]}
          - {area: [Southern, Eastern], demand: [Low], track: [Low]}
          - {area: [Western, Northern], demand: [High], track: [Low]}
          - {area: [Western], demand: [Low], income: [Low]}
        probabilities: [0.23, 0.46, 0.31]
      content:
        contexts:
          - {area: [Southern, Eastern], demand: [Low], track: [High]}
          - {area: [Western, Northern], demand: [High], track: [High]}
          - {area: [Northern], demand: [Low], income: [Low]}
        probabilities: [0.10, 0.38, 0.52]
      delighted:
        contexts:
          - {area: [Western, Northern], demand: [Low], income: [High]}
        probabilities: [0.04, 0.26, 0.70]

# A wave's changes replace the probabilities of a stage.
waves:
  2018: {}
  2022:
    satisfaction:
      strained: [0.35, 0.45, 0.20]
