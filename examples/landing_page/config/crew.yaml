inputs:
  product: Tallybird
