#pragma once

// As a system header, since older versions of Eigen fill the build log with warnings.
#pragma GCC system_header

#include <Eigen/Eigenvalues>
