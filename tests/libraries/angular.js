import "@angular/compiler";
import { Component, provideExperimentalWebMcpTools, signal } from "@angular/core";
import { form, provideExperimentalWebMcpForms, required } from "@angular/forms/signals";
import { bootstrapApplication } from "@angular/platform-browser";
import { provideRouter, RouterLink, RouterOutlet, withAutoCleanupInjectors, withHashLocation } from "@angular/router";
import { counterTool } from "./counter.js";

const count = signal(0);
const component = (metadata, type) => Component(metadata)(type);

const Counter = component({ selector: "x-counter", template: "<output>{{ count() }}</output>" }, class { count = count; });
const SignUp = component({ selector: "x-sign-up", template: "Sign up" }, class {
  fields = form(signal({ name: "" }), (path) => required(path.name, { message: "A name is needed" }), {
    experimentalWebMcpTool: { name: "sign_up", description: "Sign up." },
    submission: { action: async () => undefined },
  });
});
const Root = component(
  { selector: "main", imports: [RouterOutlet, RouterLink], template: '<a routerLink="/sign-up">Sign up</a><router-outlet />' },
  class {},
);

const routes = [
  { path: "", component: Counter, providers: [provideExperimentalWebMcpTools([counterTool((by) => count.set(by))])] },
  { path: "sign-up", component: SignUp },
];
bootstrapApplication(Root, {
  providers: [provideRouter(routes, withHashLocation(), withAutoCleanupInjectors()), provideExperimentalWebMcpForms()],
});
