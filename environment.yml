# Detectron2 is not on PyPI, so its back end needs this environment:
#   micromamba create -f environment.yml && micromamba activate deixis && pip install .
# For a GPU, change `cpu*` to `cuda*`.
name: deixis
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - detectron2=*=cpu*
  - pytorch=2.10
  - torchvision
  - pip
