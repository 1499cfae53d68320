//! The constants and types that a plan is made of.

use itertools::Itertools;

/// A C++ struct that is being written.
pub trait Members: Sized {
    /// Adds a whole declaration.
    fn member(self, declaration: String) -> Self;

    /// Adds an integer.
    fn int(self, name: &str, value: usize) -> Self {
        self.constant(name, &value.to_string())
    }

    /// Adds a flag.
    fn flag(self, name: &str, value: bool) -> Self {
        self.constant(name, &value.to_string())
    }

    /// Adds a constant of any type.
    fn constant(self, name: &str, value: &str) -> Self {
        self.member(format!("static constexpr auto {name} = {value};"))
    }

    /// Adds a type.
    fn alias(self, name: &str, c_type: &str) -> Self {
        self.member(format!("using {name} = {c_type};"))
    }

    /// Adds a `Numbers` of kernels/stages/list.h.
    fn numbers(self, name: &str, values: &[usize]) -> Self {
        self.alias(name, &format!("Numbers<{}>", values.iter().join(", ")))
    }

    /// Adds all that another struct has.
    fn members_of(self, other: Nested) -> Self {
        other.0.into_iter().fold(self, Self::member)
    }

    /// Adds a struct of its own.
    fn nested(self, name: &str, inner: Nested) -> Self {
        self.member(format!("struct {name} {{\n    {}\n  }};", inner.0.join("\n    ")))
    }
}

/// A struct within a plan.
#[derive(Clone, Debug, Default)]
pub struct Nested(Vec<String>);

impl Members for Nested {
    fn member(mut self, declaration: String) -> Self {
        self.0.push(declaration);
        self
    }
}
