//! The window itself: hands the system's events to the console, and sleeps until there is something to do.

use crate::console::Console;
use crate::gpu::{Gpu, Scene};
use crate::{Keystroke, look, scaling, system};
use egui::epaint::ClippedShape;
use egui::{Vec2, ViewportId, pos2, vec2};
use egui_winit::accesskit_winit;
use sandpit_devices::input::Action;
use sandpit_peripherals::Pads;
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{Ime, KeyEvent, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};
use winit::window::{Fullscreen, Window, WindowId};

/// The library's window is sized as for a game with this screen.
const USUAL_PICTURE: Vec2 = vec2(320.0, 180.0);
const SMALLEST_WINDOW: PhysicalSize<u32> = PhysicalSize::new(160, 90);

/// How long to wait after a frame that could not be shown.
const RETRY: Duration = Duration::from_millis(100);
/// Menus are drawn no faster than this, since not every display makes a program wait.
const MENU_FRAME: Duration = Duration::from_millis(8);
const HIDE_POINTER_AFTER: Duration = Duration::from_secs(3);
const PIXELS_A_NOTCH: f32 = 40.0;

pub(crate) struct App {
    pub console: Console,
    pub failure: Option<String>,
    shown: Option<Shown>,
    /// Found after the first frame, which need not wait for them.
    pads: Option<Pads>,
    /// Brings a screen reader's requests from its own thread.
    proxy: EventLoopProxy<accesskit_winit::Event>,
}

struct Shown {
    gpu: Gpu,
    egui: egui_winit::State,
    window: Arc<Window>,
    title: String,
    full_screen: bool,
    modifiers: ModifiersState,
    /// `None` while the pointer is hidden.
    pointer_moved: Option<Instant>,
    drawn: Option<Instant>,
    draw_at: Option<Instant>,
}

impl App {
    pub fn new(console: Console, proxy: EventLoopProxy<accesskit_winit::Event>) -> Self {
        Self { console, failure: None, shown: None, pads: None, proxy }
    }
}

impl ApplicationHandler<accesskit_winit::Event> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Shown::open(event_loop, &self.console, self.proxy.clone()) {
            Ok(shown) => self.shown = Some(shown),
            Err(cause) => {
                self.failure = Some(cause);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shown) = &mut self.shown else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => shown.draw(&mut self.console),
            event => shown.hear(&event, &mut self.console),
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, event: accesskit_winit::Event) {
        let Some(shown) = &mut self.shown else { return };
        match event.window_event {
            accesskit_winit::WindowEvent::InitialTreeRequested => self.console.set_screen_reader(true),
            accesskit_winit::WindowEvent::AccessibilityDeactivated => self.console.set_screen_reader(false),
            accesskit_winit::WindowEvent::ActionRequested(request) => shown.egui.on_accesskit_action_request(request),
        }
        shown.draw_after(Duration::ZERO);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let (Some(shown), console, now) = (&mut self.shown, &mut self.console, Instant::now()) else { return };
        if shown.drawn.is_some() {
            let pads = self.pads.get_or_insert_with(Pads::new);
            pads.poll().into_iter().for_each(|event| console.pad(event, now));
            let rumbles = console.stage.session().map(|session| session.take_rumbles());
            rumbles.into_iter().flatten().for_each(|rumble| pads.rumble(rumble));
        }
        let changed = console.advance(now);
        self.failure = shown.gpu.failure();
        if console.is_closed() || self.failure.is_some() {
            return event_loop.exit();
        }
        if changed | shown.draw_at.take_if(|due| *due <= now).is_some() {
            shown.window.request_redraw();
        }
        shown.follow(console, now);
        let next_advance = console.next_advance(now);
        event_loop
            .set_control_flow(ControlFlow::WaitUntil(shown.draw_at.map_or(next_advance, |due| due.min(next_advance))));
    }

    /// The clipboard and the surface must go while the display is still there.
    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.shown = None;
        system::finish_if_last_chance(event_loop, &mut self.console);
    }
}

impl Shown {
    fn open(
        event_loop: &ActiveEventLoop,
        console: &Console,
        proxy: EventLoopProxy<accesskit_winit::Event>,
    ) -> Result<Self, String> {
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let (room, density) =
            monitor.map_or((Vec2::INFINITY, 1.0), |it| (in_pixels(it.size()), it.scale_factor() as f32));
        let picture = console.stage.game.as_ref().map_or(USUAL_PICTURE, |game| game.size());
        let size = scaling::first_window_size(picture, room, density);
        let title = console.title();
        let full_screen = console.stage.preferences.full_screen;
        let attributes = Window::default_attributes()
            // AccessKit must be told of a window before it first shows.
            .with_visible(false)
            .with_title(&title)
            .with_inner_size(PhysicalSize::new(size.x as u32, size.y as u32))
            .with_min_inner_size(SMALLEST_WINDOW)
            .with_fullscreen(full_screen.then_some(Fullscreen::Borderless(None)));
        let attributes = system::introduce(attributes, console);
        look::set_takes_drops(&console.screens.context, system::brings_drops(event_loop));
        let window = Arc::new(event_loop.create_window(attributes).map_err(|error| error.to_string())?);
        let gpu = Gpu::new(window.clone(), event_loop.owned_display_handle())?;
        let context = console.screens.context.clone();
        let density = Some(window.scale_factor() as f32);
        let mut egui = egui_winit::State::new(context, ViewportId::ROOT, &window, density, None, gpu.largest_texture());
        egui.init_accesskit(event_loop, &window, proxy);
        window.set_visible(true);
        let now = Some(Instant::now());
        Ok(Self {
            gpu,
            egui,
            window,
            title,
            full_screen,
            modifiers: ModifiersState::default(),
            pointer_moved: now,
            drawn: None,
            draw_at: now,
        })
    }

    fn hear(&mut self, event: &WindowEvent, console: &mut Console) {
        let mut for_menus = true;
        match event {
            // Keys that were down before the window had the focus were meant for another.
            WindowEvent::KeyboardInput { is_synthetic: true, .. } => {}
            WindowEvent::KeyboardInput { event, .. } => for_menus = self.key(event, console),
            WindowEvent::Ime(event) => for_menus = console.hear_input_method(&input_method_event(event)),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => console.lose_focus(),
            WindowEvent::DroppedFile(path) => console.drop_file(path),
            WindowEvent::CursorMoved { position, .. } => {
                if self.pointer_moved.replace(Instant::now()).is_none() {
                    self.window.set_cursor_visible(true);
                }
                console.point(pos2(position.x as f32, position.y as f32));
            }
            WindowEvent::MouseInput { state, button, .. } => match button {
                MouseButton::Left => console.click(Action::MOUSE_LEFT, state.is_pressed()),
                MouseButton::Right => console.click(Action::MOUSE_RIGHT, state.is_pressed()),
                MouseButton::Middle => console.click(Action::MOUSE_MIDDLE, state.is_pressed()),
                _ => {}
            },
            WindowEvent::Touch(Touch { id, phase, location, .. }) => {
                console.touch(*id, touch_phase(*phase), pos2(location.x as f32, location.y as f32));
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => *lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_A_NOTCH,
                };
                console.latch().into_iter().for_each(|latch| latch.turn_wheel(notches));
            }
            _ => {}
        }
        if for_menus {
            let _ = self.egui.on_window_event(&self.window, event);
            // This may close a menu, and so decide who gets the next key, which may come before the next frame.
            let may_choose = matches!(event, WindowEvent::KeyboardInput { .. } | WindowEvent::MouseInput { .. });
            if may_choose && !console.screens.is_empty() {
                self.lay_out(console);
            }
        }
        // A game that is running is drawn at its next tick anyway.
        if !console.is_ticking() {
            self.draw_after(Duration::ZERO);
        }
    }

    fn key(&self, event: &KeyEvent, console: &mut Console) -> bool {
        let code = match (&event.logical_key, event.physical_key) {
            // Wherever the player's layout has put it.
            (Key::Named(NamedKey::Escape), _) => KeyCode::Escape,
            (_, PhysicalKey::Code(code)) => code,
            (_, PhysicalKey::Unidentified(_)) => KeyCode::Fn,
        };
        let down = event.state.is_pressed();
        if code == KeyCode::Enter && down && self.modifiers.alt_key() {
            if !event.repeat {
                console.toggle_full_screen();
            }
            return false;
        }
        // winit names positions as the W3C does, bar the system key.
        let code = &format!("{code:?}").replace("Super", "Meta");
        console.key(Keystroke { code, down, repeat: event.repeat, text: event.text.as_deref() })
    }

    /// Brings the title bar, full screen and the pointer in line with the console.
    fn follow(&mut self, console: &Console, now: Instant) {
        let title = console.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        let full_screen = console.stage.preferences.full_screen;
        if std::mem::replace(&mut self.full_screen, full_screen) != full_screen {
            self.window.set_fullscreen(full_screen.then_some(Fullscreen::Borderless(None)));
        }
        if self.pointer_moved.take_if(|moved| console.screens.is_empty() && now > *moved + HIDE_POINTER_AFTER).is_some()
        {
            self.window.set_cursor_visible(false);
        }
    }

    /// Hands the menus their input. Gives what they drew, and how long they can wait to be drawn again.
    fn lay_out(&mut self, console: &mut Console) -> (Vec<ClippedShape>, Duration) {
        console.fit_interface(in_pixels(self.window.inner_size()), self.window.scale_factor() as f32);
        let output = console.compose(self.egui.take_egui_input(&self.window));
        self.egui.handle_platform_output(&self.window, output.platform_output);
        self.gpu.note(output.textures_delta);
        (output.shapes, output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay))
    }

    fn draw(&mut self, console: &mut Console) {
        let (shapes, rest) = self.lay_out(console);
        let pixels_per_point = console.screens.context.pixels_per_point();
        let meshes = console.screens.context.tessellate(shapes, pixels_per_point);
        let picture = console.picture(in_pixels(self.gpu.size().into()));
        let shown = self.gpu.show(Scene { picture, meshes, pixels_per_point });
        console.rest();

        self.drawn = Some(Instant::now());
        self.draw_at = None;
        if !shown {
            self.draw_after(RETRY);
        } else if !console.is_ticking() {
            self.draw_after(rest);
        }
    }

    fn draw_after(&mut self, delay: Duration) {
        let earliest = self.drawn.map(|drawn| drawn + MENU_FRAME);
        let due = Instant::now().checked_add(delay).map(|due| earliest.map_or(due, |earliest| due.max(earliest)));
        self.draw_at = self.draw_at.into_iter().chain(due).min();
    }
}

fn in_pixels(size: PhysicalSize<u32>) -> Vec2 {
    vec2(size.width as f32, size.height as f32)
}

fn input_method_event(event: &Ime) -> egui::ImeEvent {
    let composing = |text: &str| egui::ImeEvent::Preedit { text: text.into(), active_range_chars: None };
    match event {
        Ime::Preedit(text, _) => composing(text),
        Ime::Commit(text) => egui::ImeEvent::Commit(text.clone()),
        Ime::Enabled | Ime::Disabled => composing(""),
    }
}

fn touch_phase(phase: TouchPhase) -> egui::TouchPhase {
    match phase {
        TouchPhase::Started => egui::TouchPhase::Start,
        TouchPhase::Moved => egui::TouchPhase::Move,
        TouchPhase::Ended => egui::TouchPhase::End,
        TouchPhase::Cancelled => egui::TouchPhase::Cancel,
    }
}
