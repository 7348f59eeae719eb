//! A first hour at the terminal, and the manual that leads through it.

mod checking;
mod guesses;
mod manual;
