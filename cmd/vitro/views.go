package main

import "github.com/spf13/cobra"

func ilCommand() *cobra.Command  { return &cobra.Command{Use: "il"} }
func irCommand() *cobra.Command  { return &cobra.Command{Use: "ir"} }
func asmCommand() *cobra.Command { return &cobra.Command{Use: "asm"} }
