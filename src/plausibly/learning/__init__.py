"""Learning a base from labelled cases, tuning one to them, and measuring how good it is.

The entry points are `learner.learn`, `tuning.fit`, `assessment.evaluate` and `classifier.RuleClassifier`.
`cuts`, `counting`, `logistic` and `measures` work on bare arrays, and know nothing of tables.
"""
