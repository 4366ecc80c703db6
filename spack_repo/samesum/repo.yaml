repo:
  namespace: samesum
  api: v2.0
