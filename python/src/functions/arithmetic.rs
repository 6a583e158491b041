//! Per-pixel arithmetic and bitwise operations.

use cutone::Divide;
use cutone::dynamic::{self, Depth};
use pyo3::prelude::*;

use crate::arguments::{Bits, Exact, Operand, Values};

functions!(
    fn add(call: Call, b: Values, dtype: Option<Depth>) {
        call.run(|step| step.apply(dynamic::add(step.input(&b), dtype)))
    }

    fn subtract(call: Call, b: Values, dtype: Option<Depth>) {
        call.run(|step| step.apply(dynamic::subtract(step.input(&b), dtype)))
    }

    fn subtract_from_scalar(call: Call, a: Vec<f64>, dtype: Option<Depth>) {
        call.run(|step| step.apply(dynamic::subtract_from_scalar(&a, dtype)))
    }

    fn multiply(call: Call, b: Values, scale: f64, dtype: Option<Depth>) {
        call.run(|step| step.apply(dynamic::multiply(step.input(&b), scale, dtype)))
    }

    fn divide(call: Call, b: Values, scale: f64, ieee: bool, dtype: Option<Depth>) {
        let settings = || Divide::new().scale(scale).ieee(ieee);
        call.run(|step| step.apply(dynamic::divide(step.input(&b), settings(), dtype)))
    }

    fn divide_scalar_by(call: Call, a: Vec<f64>, scale: f64, ieee: bool, dtype: Option<Depth>) {
        let settings = || Divide::new().scale(scale).ieee(ieee);
        call.run(|step| step.apply(dynamic::divide_scalar_by(&a, settings(), dtype)))
    }

    fn divide_by_plane(call: Call, plane: Operand) {
        call.run(|step| step.apply(dynamic::divide_by_plane(step.array(plane))))
    }

    fn absdiff(call: Call, b: Values) {
        call.run(|step| step.apply(dynamic::absdiff(step.input(&b))))
    }

    fn min(call: Call, b: Values) {
        call.run(|step| step.apply(dynamic::min(step.input(&b))))
    }

    fn max(call: Call, b: Values) {
        call.run(|step| step.apply(dynamic::max(step.input(&b))))
    }

    fn add_weighted(call: Call, alpha: f64, b: Values, beta: f64, gamma: f64, dtype: Option<Depth>) {
        call.run(|step| step.apply(dynamic::add_weighted(alpha, step.input(&b), beta, gamma, dtype)))
    }

    fn flat_field(call: Call, dark: Operand, flat: Operand, gain: Vec<f64>, dtype: Option<Depth>) {
        call.run(|step| step.apply(dynamic::flat_field(step.array(dark), step.array(flat), &gain, dtype)))
    }

    fn convert_scale(call: Call, alpha: Vec<f64>, beta: Vec<f64>, dtype: Option<Depth>) {
        call.run(|step| step.apply(dynamic::convert_scale(&alpha, &beta, dtype)))
    }

    fn bitwise_and(call: Call, b: Bits) {
        call.run(|step| step.apply(dynamic::bitwise_and(step.input(&b.0))))
    }

    fn bitwise_or(call: Call, b: Bits) {
        call.run(|step| step.apply(dynamic::bitwise_or(step.input(&b.0))))
    }

    fn bitwise_xor(call: Call, b: Bits) {
        call.run(|step| step.apply(dynamic::bitwise_xor(step.input(&b.0))))
    }

    fn bitwise_not(call: Call) {
        call.run(|step| step.apply(dynamic::bitwise_not()))
    }

    fn copy(call: Call) {
        call.run(|step| step.apply(dynamic::copy()))
    }

    fn transfer(call: Call) {
        call.across_devices().run(|step| step.apply(dynamic::copy()))
    }

    fn fill(call: Call, value: Vec<Exact>) {
        let value = Exact::all(value);
        call.run(|step| step.apply(dynamic::fill(&value)))
    }
);
