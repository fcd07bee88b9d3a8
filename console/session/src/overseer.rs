//! Lets a debugger stand between a session and its machine. The session knows nothing else of one.

use crate::Session;
use sandpit_machine::Machine;
use std::any::Any;
use std::time::Duration;

pub trait Overseer: Any {
    /// Meets each machine of the session, before that has run anything.
    fn meet(&mut self, machine: &mut Machine);

    /// Called after each frame, and often while there are none. Says whether there is something new to show.
    fn attend(&mut self, machine: &mut Machine) -> bool;

    /// Whether the program is to stand still, wherever it is.
    fn is_holding(&self) -> bool;

    /// Whether it has work to do that the next call of `attend` will go on with.
    fn is_at_work(&self) -> bool;

    /// Whether another program is its face, and not the workshop.
    fn is_remote(&self) -> bool {
        false
    }
}

impl Session {
    pub fn set_overseer(&mut self, overseer: Option<Box<dyn Overseer>>) {
        self.launch.overseer = overseer;
    }

    /// The machine, with its overseer if that is of this type.
    pub fn overseen<T: Overseer>(&mut self) -> (&mut Machine, Option<&mut T>) {
        let overseer = self.launch.overseer.as_deref_mut().and_then(|it| (it as &mut dyn Any).downcast_mut());
        (&mut self.machine, overseer)
    }

    /// Whether an overseer keeps the program still.
    pub fn is_held(&self) -> bool {
        self.overseer().is_some_and(Overseer::is_holding)
    }

    pub fn overseer(&self) -> Option<&dyn Overseer> {
        self.launch.overseer.as_deref()
    }

    /// Gives the overseer a turn, and says whether there is something new to show.
    pub fn attend(&mut self) -> bool {
        self.launch.overseer.as_mut().is_some_and(|overseer| overseer.attend(&mut self.machine))
    }

    /// Waits for the events of a program that has no frames, but only for so long.
    pub fn wait_briefly(&mut self, limit: Duration) {
        if !self.is_held() {
            self.machine.wait_at_most(limit);
            self.tell();
        }
        self.attend();
    }
}
