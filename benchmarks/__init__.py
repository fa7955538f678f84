"""Every figure in the docs, measured on real manuscripts: python -m benchmarks"""
