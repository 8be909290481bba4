# From this folder: micromamba create -f environment.yml (or conda env create -f environment.yml)
name: alauc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9
  - beautifulsoup4>=4.12.3
  - filelock>=3.15.4
  - ipykernel>=6.29.5
  - ipywidgets>=8.1.3
  - jinja2>=3.1.4
  - joblib>=1.4
  - jupyterlab
  - jupytext>=1.16.4
  - latex2mathml>=3.77
  - liac-arff>=2.5
  - matplotlib-base>=3.9.2
  - mistune>=3.0.2
  - nbconvert-core>=7.16.4
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1.5
  - pandas>=2.3.3
  - papermill>=2.6
  - platformdirs>=4.2.2
  - pyarrow>=17
  - python-calamine>=0.5.4
  - pyyaml>=6.0.2
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn-base>=0.13.2
  - threadpoolctl>=3.5
  - tqdm>=4.66.5
  - pip
  - pip:
      - chardet>=7.8
      - rispy>=0.10
      - --editable .[rivals]
