# The evaluator of access summaries. It knows nothing of OpenCL objects, so tests can drive it alone.
clvet_add_part(cause FOLDER cause COLD USES prover)
clvet_add_part(prover USES kernel)
