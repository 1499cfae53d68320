//! The functions of include/ferroceed.h.

mod exports;
