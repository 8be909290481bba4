# From this folder: micromamba create -f environment.yml (or conda env create -f environment.yml)
name: alauc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9
  - beautifulsoup4
  - filelock
  - ipykernel
  - ipywidgets>=8
  - jinja2
  - joblib>=1.4
  - jupyterlab
  - jupytext
  - latex2mathml
  - liac-arff
  - matplotlib-base
  - mistune>=3
  - nbconvert-core
  - numba>=0.61
  - numpy>=2.0
  - openpyxl
  - pandas>=2.3.3
  - papermill>=2.6
  - platformdirs
  - pyarrow>=16
  - python-calamine
  - pyyaml
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn-base>=0.13.2
  - threadpoolctl
  - tqdm
  - pip
  - pip:
      - chardet>=7
      - rispy
      - --editable .[rivals]
