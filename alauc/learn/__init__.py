"""Reading and encoding tables; the incremental SVM and the other learners."""
