version: v2
lint:
  use:
    - STANDARD
  ignore:
    - google  # Copies of googleapis' definitions.
