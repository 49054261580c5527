"""`engine=spark`: our reader and our kernels, run on Spark's executors. pyspark is imported only when it is used."""
