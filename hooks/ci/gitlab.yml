# Checks every file of this memory against its schema, and for secrets. Written by `gitmem ci gitlab`.
gitmem:
  image: python:3.12
  variables:
    GIT_DEPTH: "1"
    GITMEM_SOURCE: @SOURCE@
  script:
    - pip install "git+${GITMEM_SOURCE:?set the variable GITMEM_GIT_URL}"
    - gitmem validate
