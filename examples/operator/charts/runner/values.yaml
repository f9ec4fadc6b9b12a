controller:
  tolerations: []

# The controller gives these to the pod that it makes for each job.
jobs:
  tolerations: []
