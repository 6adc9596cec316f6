//! Registers a function with rhai and documents it in one step, so that the two cannot differ.

use rhai::{FuncRegistration, Module, RhaiNativeFunc, Variant};

pub struct Function {
    /// As rhai's definition files write it.
    pub signature: &'static str,
    pub about: &'static str,
}

impl Function {
    pub fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    pub fn arity(&self) -> usize {
        self.signature.matches(": ").count()
    }
}

#[derive(Default)]
pub struct Registry {
    pub module: Module,
    pub functions: Vec<Function>,
}

impl Registry {
    pub fn add<
        Arguments,
        const ARITY: usize,
        const TAKES_CALL: bool,
        Returned,
        const CAN_FAIL: bool,
    >(
        &mut self,
        signature: &'static str,
        about: &'static str,
        body: impl RhaiNativeFunc<Arguments, ARITY, TAKES_CALL, Returned, CAN_FAIL>
        + Send
        + Sync
        + 'static,
    ) where
        Arguments: 'static,
        Returned: Variant + Clone,
    {
        let function = Function { signature, about };
        assert_eq!(function.arity(), ARITY, "{signature}");
        FuncRegistration::new(function.name())
            .with_volatility(true)
            .set_into_module(&mut self.module, body);
        self.functions.push(function);
    }
}
