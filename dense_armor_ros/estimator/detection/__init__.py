"""From evidence to a label: the rule, the classifier, the decision filter and the limits."""
