repo:
  namespace: ferroceed
  api: v2.0
