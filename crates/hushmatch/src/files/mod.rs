//! Vector and label files.
