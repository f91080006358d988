# The demo's geography. The codes are NUTS codes; the shapes are schematic.

# Each country's name and part of Europe. Whether its rail demand and fares are high is invented.
countries:
  EL: {name: Greece, area: Southern, demand: Low, fares: Low}
  ES: {name: Spain, area: Southern, demand: High, fares: High}
  HR: {name: Croatia, area: Southern, demand: High, fares: Low}
  IT: {name: Italy, area: Southern, demand: High, fares: Low}
  PT: {name: Portugal, area: Southern, demand: Low, fares: High}
  SI: {name: Slovenia, area: Southern, demand: Low, fares: High}
  BG: {name: Bulgaria, area: Eastern, demand: High, fares: Low}
  CZ: {name: Czechia, area: Eastern, demand: Low, fares: Low}
  HU: {name: Hungary, area: Eastern, demand: High, fares: High}
  PL: {name: Poland, area: Eastern, demand: Low, fares: High}
  RO: {name: Romania, area: Eastern, demand: High, fares: High}
  SK: {name: Slovakia, area: Eastern, demand: Low, fares: Low}
  AT: {name: Austria, area: Western, demand: Low, fares: High}
  BE: {name: Belgium, area: Western, demand: Low, fares: Low}
  DE: {name: Germany, area: Western, demand: High, fares: High}
  FR: {name: France, area: Western, demand: High, fares: Low}
  LU: {name: Luxembourg, area: Western, demand: Low, fares: Low}
  NL: {name: Netherlands, area: Western, demand: High, fares: High}
  DK: {name: Denmark, area: Northern, demand: High, fares: High}
  EE: {name: Estonia, area: Northern, demand: Low, fares: High}
  FI: {name: Finland, area: Northern, demand: Low, fares: High}
  LT: {name: Lithuania, area: Northern, demand: Low, fares: Low}
  LV: {name: Latvia, area: Northern, demand: High, fares: Low}
  SE: {name: Sweden, area: Northern, demand: High, fares: Low}

# The survey's regions, in NUTS 2013 at levels 0, 1 and 2, from north to south.
tiles: |
  .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    SE33 SE33 FI1D FI1D .    .
  .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    SE33 SE33 .    FI1D FI1D .    .
  .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    SE32 SE32 .    .    FI19 FI1D FI1D .
  .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    SE31 SE31 .    .    FI19 FI1C FI1C .
  .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    SE31 SE12 SE11 .    FI1C FI1B .    .
  .    .    .    .    .    .    .    .    .    .    .    .    .    DK05 .    SE23 SE21 .    .    .    .    .    .
  .    .    .    .    .    .    .    .    .    .    .    .    .    DK04 .    .    SE22 .    .    .    EE   EE   .
  .    .    .    .    .    .    .    .    .    .    .    .    .    DK03 DK02 DK01 .    .    .    LV   LV   LV   .
  .    .    .    .    .    .    .    .    .    .    .    .    .    DEF  .    .    .    .    .    LT   LT   .    .
  .    .    .    .    .    .    .    .    .    .    .    NL1  DE5  DE6  DE8  DE8  PL42 PL63 PL63 PL62 PL34 .    .
  .    .    .    .    .    .    .    .    .    .    NL3  NL2  DE9  DE9  DE4  DE3  PL43 PL41 PL61 PL12 PL12 .    .
  .    .    .    .    .    .    .    .    .    BE2  NL4  DEA  DEA  DEE  DED  DED  PL51 PL52 PL11 PL33 PL31 .    .
  .    .    .    .    .    .    .    .    FR30 BE1  BE3  DEB  DE7  DEG  CZ04 CZ01 CZ05 CZ08 PL22 PL21 PL32 .    .
  .    .    .    .    .    .    FR25 FR23 FR22 FR21 LU   DEC  DE1  DE2  CZ03 CZ02 CZ06 CZ07 SK03 SK04 .    .    .
  .    .    .    .    FR52 FR52 FR51 FR24 FR10 FR21 FR41 FR42 DE1  DE2  AT31 AT12 AT13 SK01 SK02 HU31 RO11 RO21 .
  .    .    .    .    .    .    FR53 FR63 FR26 FR26 FR43 .    AT34 AT33 AT32 AT22 AT11 HU21 HU10 HU32 RO12 RO12 RO22
  .    .    .    .    .    .    FR61 FR62 FR72 FR71 FR71 ITC  ITC  ITH  AT21 SI   HU22 HU23 HU33 RO42 RO41 RO31 RO22
  ES11 ES11 ES12 ES13 ES21 ES22 FR61 FR62 FR81 FR82 FR82 ITC  ITH  ITH  .    HR   HR   HR   .    .    RO41 RO32 .
  PT   ES41 ES41 ES41 ES23 ES24 ES24 ES51 .    .    .    .    ITI  ITI  .    .    HR   .    .    .    BG31 BG32 BG33
  PT   ES43 ES30 ES42 ES42 ES24 ES51 .    .    .    FR83 .    .    ITI  ITF  .    .    .    .    .    BG41 BG42 BG34
  PT   ES43 ES42 ES42 ES52 ES52 .    .    .    .    ITG  .    .    .    ITF  ITF  ITF  .    .    EL5  EL5  EL5  .
  PT   ES61 ES61 ES61 ES62 .    .    ES53 .    .    ITG  .    .    .    .    ITF  .    .    .    EL6  EL6  .    .
  .    .    ES61 .    .    .    .    .    .    .    .    .    .    ITG  ITG  .    .    .    .    EL6  EL3  .    .
  .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    .    EL4  EL4

# The NUTS 2021 level 2 regions that Eurostat's tables use for a survey region, if not its own code.
parts:
  BE1: BE10
  BE2: BE21 BE22 BE23 BE24 BE25
  BE3: BE31 BE32 BE33 BE34 BE35
  DE1: DE11 DE12 DE13 DE14
  DE2: DE21 DE22 DE23 DE24 DE25 DE26 DE27
  DE3: DE30
  DE4: DE40
  DE5: DE50
  DE6: DE60
  DE7: DE71 DE72 DE73
  DE8: DE80
  DE9: DE91 DE92 DE93 DE94
  DEA: DEA1 DEA2 DEA3 DEA4 DEA5
  DEB: DEB1 DEB2 DEB3
  DEC: DEC0
  DED: DED2 DED4 DED5
  DEE: DEE0
  DEF: DEF0
  DEG: DEG0
  EE: EE00
  EL3: EL30
  EL4: EL41 EL42 EL43
  EL5: EL51 EL52 EL53 EL54
  EL6: EL61 EL62 EL63 EL64 EL65
  FR21: FRF2
  FR22: FRE2
  FR23: FRD2
  FR24: FRB0
  FR25: FRD1
  FR26: FRC1
  FR30: FRE1
  FR41: FRF3
  FR42: FRF1
  FR43: FRC2
  FR51: FRG0
  FR52: FRH0
  FR53: FRI3
  FR61: FRI1
  FR62: FRJ2
  FR63: FRI2
  FR71: FRK2
  FR72: FRK1
  FR81: FRJ1
  FR82: FRL0
  FR83: FRM0
  HR: HR02 HR03 HR05 HR06
  HU10: HU11 HU12
  ITC: ITC1 ITC2 ITC3 ITC4
  ITF: ITF1 ITF2 ITF3 ITF4 ITF5 ITF6
  ITG: ITG1 ITG2
  ITH: ITH1 ITH2 ITH3 ITH4 ITH5
  ITI: ITI1 ITI2 ITI3 ITI4
  LT: LT01 LT02
  LU: LU00
  LV: LV00
  NL1: NL11 NL12 NL13
  NL2: NL21 NL22 NL23
  NL3: NL31 NL32 NL33 NL34
  NL4: NL41 NL42
  PL11: PL71
  PL12: PL91 PL92
  PL31: PL81
  PL32: PL82
  PL33: PL72
  PL34: PL84
  PT: PT11 PT15 PT16 PT17 PT18 PT20 PT30
  SI: SI03 SI04
