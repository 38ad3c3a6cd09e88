"""Ways of multiplying mass functions. All give the same answer; `conjunction` picks the quickest."""
