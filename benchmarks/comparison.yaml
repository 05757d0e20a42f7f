# The tables behind docs/clustering-results.md. `reference` is a link to the reference data.
tables:
  digits_reference: {file: reference/tables/digits.parquet, label: label}
  houston: {file: reference/tables/houston.parquet, label: label}
  indian_pines: {file: reference/tables/indian_pines.parquet, label: label}
  jvowels: {file: reference/tables/jvowels.parquet, label: label}
  mfeat: {file: reference/tables/mfeat.parquet, label: label}
  mice: {file: reference/tables/mice.parquet, label: label}
  pv_weather: {file: reference/tables/pv_weather.parquet, label: label}
  satimage: {file: reference/tables/satimage.parquet, label: label}
  segment: {file: reference/tables/segment.parquet, label: label}
  texture: {file: reference/tables/texture.parquet, label: label}
  watch: {file: reference/tables/watch.parquet, label: label}
  wine: {file: reference/tables/wine.parquet, label: label}
  iris: {example: iris}
  breast_cancer: {example: breast_cancer}
  two_classes: {example: two_classes}
  ratings: {example: ratings}
  spreads: {example: spreads}
  stretched: {example: stretched}
  rings: {example: rings}
  moons: {example: moons}

comparison:
  sets:
    reference: [digits_reference, houston, indian_pines, jvowels, mfeat, mice, pv_weather,
                satimage, segment, texture, watch, wine]
    other: [iris, breast_cancer, two_classes, ratings, spreads, stretched, rings, moons]
