#include "layer/proof/prover.hpp"
